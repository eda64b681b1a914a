import { describe, expect, it } from "vitest";
import { actions, docker, gradle, maven } from "./fixtures/unlocked.ts";
import { edit, itAccepts, itRefuses, judge } from "./support.ts";

describe("Maven", () => {
  const pom = "pom.xml";
  itRefuses(maven, [
    ["a repository", "manifest-changed", pom, "<build>", "<repositories><repository /></repositories><build>"],
    ["plugin configuration", "manifest-changed", pom, "</plugin>", "<configuration>x</configuration></plugin>"],
    ["another group", "dependency-added", pom, "acme</groupId><artifactId>other", "evil</groupId><artifactId>other"],
    ["the project's own version", "manifest-changed", pom, "7.0.0", "7.0.1"],
    ["the language level", "manifest-changed", pom, ">17<", ">21<"],
    [
      "a second definition of the property",
      "manifest-changed",
      pom,
      "</properties>",
      "<lib.version>9.0</lib.version></properties>",
    ],
    ["an entity", "unparsable", pom, "<project>", '<!DOCTYPE project [<!ENTITY x "y">]><project>'],
    ["a snapshot", "prerelease", pom, "1.3.0", "1.3.0-SNAPSHOT"],
    ["a milestone", "prerelease", pom, "1.3.0", "1.3.0-M2"],
    ["an open range", "unknown-version", pom, "1.3.0", "[1.3.0,)"],
    ["another flavour", "unknown-version", pom, "33.0.0-jre", "33.1.0-android"],
  ]);
  itAccepts(maven, [
    ["a parent", pom, "2.3.5.RELEASE", "2.3.12.RELEASE"],
    ["a plugin", pom, "3.4.1", "3.4.2"],
    ["a flavoured version", pom, "33.0.0-jre", "33.1.0-jre"],
  ]);

  it("reports every artifact that a property versions", async () => {
    expect((await judge(maven.base, maven.head)).bumps.map(({ name }) => name)).toEqual(["acme:lib", "acme:lib-test"]);
  });
});

describe("Gradle catalogs", () => {
  const catalog = "gradle/libs.versions.toml";
  itRefuses(gradle, [
    ["another module", "dependency-added", catalog, "acme:other", "evil:other"],
    ["a number that versions no dependency", "manifest-changed", catalog, '"24"', '"26"'],
    ["a dynamic version", "manifest-changed", catalog, "1.3.0", "1.+"],
    ["a plugin's major", "major", catalog, "6.1.0", "7.0.0"],
  ]);
  itAccepts(gradle, [["inline and rich versions", catalog, "3.0.0", "3.0.1", "4.0.0", "4.1.0"]]);
});

describe.each([
  {
    fixture: docker,
    path: "Dockerfile",
    pinned: { name: "images.example:5000/lib", from: "1.2.0-slim@sha256:120", to: "1.3.0-slim@sha256:130" },
    versions: [["20.1", "20.2", "other", "20.2-alpine"]],
    others: [
      ["COPY", "RUN x\nCOPY"],
      ["script:1.0", "script:1.1"],
      ["@sha256:130", ""],
      ["images.example", "evil.example"],
    ],
  },
  {
    fixture: actions,
    path: ".github/workflows/ci.yml",
    pinned: { name: "acme/lib", from: `v1.2.0@${"2".repeat(40)}`, to: `v1.3.0@${"3".repeat(40)}` },
    versions: [
      ["@v3", "@v4", "acme/other", "v4"],
      ["22.04", "24.04", "ubuntu", "24.04"],
      [" # v1.3.0", "", "acme/lib", "3".repeat(40)],
    ],
    others: [
      ["steps:", "steps:\n      - run: x"],
      ["script@v1", "script@v2"],
      ["3".repeat(40), "v1.3.0"],
      ["@v3", "@main"],
      ["acme/other", "evil/other"],
    ],
  },
])("$path", ({ fixture: { base, head }, path, pinned, versions, others }) => {
  it("reports the version with its pin", async () => {
    expect((await judge(base, head)).bumps).toMatchObject([pinned]);
  });

  it.each(versions)("counts %j to %j as a version edit", async (old, replacement, name, to) => {
    const verdict = await judge(base, edit(head, [path, old, replacement]));
    expect(verdict).toMatchObject({ versionOnly: true, eligible: false });
    expect(verdict.bumps).toContainEqual(expect.objectContaining({ name, to }));
  });

  it.each(others)("counts %j to %j as more than a version edit", async (old, replacement) => {
    expect((await judge(base, edit(head, [path, old, replacement]))).versionOnly).toBe(false);
  });
});

describe("a version property", () => {
  const ref = (name) => `\${${name}}`;
  const artifact = (id, version) =>
    `<dependency><groupId>acme</groupId><artifactId>${id}</artifactId><version>${version}</version></dependency>`;
  const pom = (use) => (version) => ({
    "pom.xml": `<project><properties><scala>2.12</scala><v>${version}</v></properties>${artifact("api", ref("v"))}${use}</project>`,
  });
  const project = (include, use) => (version) => ({
    "a.csproj": `<Project><PropertyGroup><Ef>${version}</Ef></PropertyGroup><PackageReference Include="Api" Version="$(Ef)" /><PackageReference Include="${include}" Version="${use}" /></Project>`,
  });

  it.each([
    ["an exact pin", pom(artifact("core", `[${ref("v")}]`)), "acme:core"],
    ["a flavour", pom(artifact("core", `${ref("v")}-jre`)), "acme:core"],
    ["an artifact that is named by a property", pom(artifact(`core_${ref("scala")}`, ref("v"))), "acme:core_2.12"],
    ["a plugin's setting", pom(`<protocArtifact>acme:protoc:${ref("v")}:exe</protocArtifact>`), ref("v")],
    ["NuGet's exact pin", project("Core", "[$(Ef)]"), "Core"],
    ["a reference in another case", project("Core", "$(EF)"), "Core"],
    ["a list of packages", project("Core;Data", "$(Ef)"), "$(Ef)"],
  ])("also moves %s", async (_what, files, name) => {
    const { bumps, eligible } = await judge(files("3.5.1"), files("3.5.2"));
    expect([eligible, bumps.slice(1).map((bump) => bump.name)]).toEqual([true, [name]]);
  });
});
