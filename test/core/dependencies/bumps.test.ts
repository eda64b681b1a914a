import { describe, expect, it } from "vitest";
import { satisfies } from "../../../shared/core/dependencies/ranges.ts";
import { npm } from "./fixtures/javascript.ts";
import { edit, type Files, judge } from "./support.ts";

function editBoth(base: Files, head: Files, ...edits) {
  return [base, head].map((files) => edits.reduce(edit, files));
}

describe("a change holds no policy", () => {
  it.each([
    ["1.0.0", "2.0.0", "major", false, []],
    ["0.0.9", "0.0.10", "zero-minor", false, []],
    ["1.0.0", "1.1.0-rc.1", "prerelease", true, []],
    ["0.1.0", "0.2.0-rc.1", "zero-minor", true, []],
    ["1.1.0", "1.0.0", "downgrade", false, ["downgrade"]],
    ["^1.0.0", "*", "unknown", false, ["unknown-version"]],
  ])("calls %s to %s a %s", async (from, to, kind, prerelease, problems) => {
    const [base, head] = [from, to].map((lib) => ({ "package.json": JSON.stringify({ dependencies: { lib } }) }));
    expect(await judge(base, head)).toMatchObject({ problems, eligible: false, bumps: [{ kind, prerelease }] });
  });

  it("calls a new digest under the same tag a digest", async () => {
    const [base, head] = ["aa", "bb"].map((digest) => ({ Dockerfile: `FROM lib:1.2@sha256:${digest}\n` }));
    expect(await judge(base, head)).toMatchObject({
      problems: [],
      codes: ["unknown-version", "never-merged"],
      bumps: [{ kind: "digest", decides: true, hashes: ["sha256:bb"] }],
    });
  });

  it("refuses a workflow that changes without moving a version, beside a real bump", async () => {
    const workflow = (comment) => ({ "action.yml": `runs:\n  steps:\n    - uses: acme/lib@v1${comment}\n` });
    const verdict = await judge({ ...npm.base, ...workflow("") }, { ...npm.head, ...workflow(" # v2") });
    expect(verdict.problems).toEqual(["no-bump"]);
  });

  it("describes a locked bump in full", async () => {
    expect((await judge(npm.base, npm.head)).bumps[0]).toEqual({
      ...{ ecosystem: "npm", name: "lib", from: "1.2.0", to: "1.3.0", direct: true, kind: "minor", prerelease: false },
      ...{ type: "production", path: "package-lock.json", manifest: "package.json", decides: true, via: [] },
      origin: { kind: "registry", sources: ["https://registry.example"] },
      hashes: ["sha512:a2a2a2a2"],
      claims: {
        edges: [
          { alias: "inner", name: "inner", range: "^2.0.0", versions: ["2.0.0"], isKept: true },
          { alias: "extra", name: "extra", range: "^5.0.0", versions: ["5.0.0"], isKept: false },
        ],
        programs: [{ bins: [], installScript: false }],
      },
    });
  });

  it("lists a range that admits more than the lockfile shows", async () => {
    const edits = ["package.json", "package-lock.json"].map((path) => [path, '"^1.3.0"', '"^1.3.0 || ^2.0.0"']);
    const { bumps } = await judge(npm.base, edits.reduce(edit, npm.head));
    expect(bumps.filter(({ decides }) => decides).map(({ kind }) => kind)).toEqual(["major", "minor"]);
  });
});

describe("production and development", () => {
  const asDevelopment = ["package.json", "package-lock.json"].map((path) => [
    path,
    ...['"app","dependencies"', '"app","devDependencies"', ',"other":"^3', '},"dependencies":{"other":"^3'],
  ]);
  const types = async (base, head) => (await judge(base, head)).bumps.map(({ name, type }) => `${name} ${type}`);

  it("follows a development dependency to what only it needs", async () => {
    const shared = ["package-lock.json", 'c3","dependencies":{', 'c3","dependencies":{"inner":"*"'];
    expect(await types(...editBoth(npm.base, npm.head, ...asDevelopment, shared))).toEqual([
      "lib development",
      "inner production",
      "extra development",
    ]);
  });

  it("does not believe the head", async () => {
    expect(await types(npm.base, asDevelopment.reduce(edit, npm.head))).not.toContain("lib development");
  });

  it.each([
    ["Cargo.toml", '[dev-dependencies]\na = "V"\n[build-dependencies]\nb = "V"\n'],
    ["pyproject.toml", '[dependency-groups]\nt = ["a==V"]\n[project.optional-dependencies]\ndev = ["b==V"]\n'],
    ["pyproject.toml", '[tool.poetry.group.t.dependencies]\na = "V"\n[tool.poetry.group.main.dependencies]\nb = "V"\n'],
    ["composer.json", '{"require-dev":{"x/a":"V"},"require":{"x/b":"V"}}'],
    ["Gemfile", 'group :development, :test do\n  gem "a", "V"\nend\ngem "b", "V"\n'],
    ["Gemfile", 'gem "a", "V", group: :test\ngroup :test, :staging do\n  gem "b", "V"\nend\n'],
    ["x.gemspec", 's.add_development_dependency "a", "V"\ns.add_dependency "b", "V"\n'],
    [
      "x.csproj",
      '<Project><PackageReference Include="a" Version="V" PrivateAssets="all"/><PackageReference Include="b" Version="V"/></Project>',
    ],
    [
      "pom.xml",
      "<project><dependency><artifactId>a</artifactId><version>V</version><scope>test</scope></dependency><dependency><artifactId>b</artifactId><version>V</version></dependency></project>",
    ],
  ])("reads them from %s", async (path, text) => {
    const [base, head] = ["1.0.0", "1.0.1"].map((version) => ({ [path]: text.replace(/\bV\b/g, version) }));
    const found = (await types(base, head)).map((line) => line.replace(/^.*[/:]/, ""));
    expect(found.sort()).toEqual(["a development", "b production"]);
  });
});

it("refuses a weak hash beside a strong one, since either may be the one checked", async () => {
  const head = edit(npm.head, ["package-lock.json", "sha512-a2a2a2a2", "sha512-a2a2a2a2 md5-f6f6"]);
  expect((await judge(npm.base, head)).problems).toEqual(["hash-dropped"]);
});

it.each([
  ["2.0rc1", "<2.0", false],
  ["1.0.post1", ">1.0", false],
  ["1.0+cpu", "==1.0", true],
  ["1.4.2", "~=1.2", true],
  ["1.5rc1", ">=1.2,!=1.3.*", true],
  ["1.9", "^1.2", true],
  ["0.3.0", "^0.2.1", false],
  ["1.3.0", "~1.2.1", false],
  ["1.2", "1.2.0", true],
])("answers as Python does whether %s satisfies %s", (version, range, expected) => {
  expect(satisfies(version, range, "python")).toBe(expected);
});

it.each([
  ["Example.Alpha", true],
  ["Example.Alpha;Example.Beta", false],
  ["Example.*", false],
  ["@(Shared)", false],
])("takes a new version of the NuGet item %s for a bump: %s", async (name, isBump) => {
  const project = (version) => ({
    "x.csproj": `<Project><PackageReference Update="${name}" Version="${version}"/></Project>`,
  });
  const { problems } = await judge(project("1.0.0"), project("1.0.1"));
  expect(problems.length === 0).toBe(isBump);
});
