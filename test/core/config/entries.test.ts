import { expect, it } from "vitest";
import { effectiveConfig, loadConfig } from "../../../shared/core/config/effective.ts";
import { guardedLabels } from "../../../shared/core/config/guards/labels.ts";
import { guardedNames } from "../../../shared/core/config/guards/names.ts";
import { guardedPaths } from "../../../shared/core/config/guards/paths.ts";
import { idleGuards } from "../../../shared/core/config/idle-guards.ts";
import { parseConfig } from "../../../shared/core/config/parse.ts";
import { ECOSYSTEMS } from "../../../shared/core/config/policy-schema.ts";
import { unclearEntry, unclearLabel } from "../../../shared/core/config/unclear.ts";
import { heldNames } from "../../../shared/core/policy/held-names.ts";
import { isKnownAgent } from "../../../shared/core/pull/agents.ts";
import { isReviewSkipped } from "../../../shared/core/pull/labels.ts";
import { pathMatcher } from "../../../shared/util/globs.ts";

it.each([
  "docs/{hr, legal}/",
  "docs/{ legal , hr }/",
  "docs/{legal/,hr/}",
  "{docs/legal/,docs/hr/}",
  "{/docs/legal,/docs/hr}",
  "{./docs/legal,./docs/hr}",
  "{legal,docs/hr}",
  "docs/{hr, legal}/ docs/other/",
  "docs/[!a]*/",
  ".*ega.*",
  "docs/legal/.*",
  "docs/legal.*",
  ".*/legal/.*",
  "docs/legal/...",
  "docs/./legal",
  "docs/legal/.",
  "docs/legal: lawyers",
  "docs/.*/.*.md",
  ".*legal/",
  ".+/legal/",
  ".*/[Ll]egal/.*",
  ".*/legal/*",
  ".*/legal/*.md",
  "docs/.*/a.mdx?",
  "docs/l.*.{md,rst}",
  "* docs/legal/",
  "docs/legal/ // lawyers",
  "docs/legal/*.mdx?",
  "docs/lega[a-z]/.*",
  "# Owned by the lawyers\n#\ndocs/legal/\n",
  "docs/hr/ #\ndocs/legal/\n",
])("guards what %s means", (entry) => {
  expect(["docs/legal/a.md", "docs/a.md"].map(guardedPaths([entry]))).toEqual([true, false]);
});

it("reads `**` before a name as GitHub Actions does", () => {
  expect(["docs/legal/a.md", "docs/a.md", "docs/a.png"].map(guardedPaths(["docs/**.md"]))).toEqual([true, true, false]);
});

it("reads a bare extension as every file that has it", () => {
  for (const entry of [".rst", ".{rst,adoc}"])
    expect(["docs/a.rst", "docs/a.md"].map(guardedPaths([entry]))).toEqual([true, false]);
});

it.each([
  ["iletişim", "İletişim"],
  ["kullanım", "KULLANIM"],
  ["maßnahmen", "MASSNAHMEN"],
  ["maßnahmen", "MAẞNAHMEN"],
  ["ma?nahmen", "Maßnahmen"],
  ["[!A-Z]*s", "terms"],
  ["⚠\ufe0f", "⚠"],
  ["C++/.*", "C++"],
  ["ΝΟΜΟΣ*", "νομοσχέδιο"],
])("takes the folder %s for %s", (entry, folder) => {
  expect([`docs/${folder}/a.md`, "docs/a.md"].map(guardedPaths([`docs/${entry}/`]))).toEqual([true, false]);
});

it("keeps a glob for hidden files to those", () => {
  expect([".prettierrc", "docs/a.md"].map(guardedPaths([".*", "**/.*"]))).toEqual([true, false]);
});

it.each([
  "typing_extensions!=4.1",
  "typing_extensions^4",
  "typing.*",
  "typing_extensions != 4.1",
  "* typing_extensions",
  '"typing_extensions": "*"',
  "typing_extensions-4.x",
  ".+_extensions",
  "typing_extensions-4.1.0",
  "typing_extensions:^4",
  "typing_extensions:>=4",
  '"typing_extensions": "^4.0.0",',
  '"typing_extensions":"^4.0.0"',
  ...ECOSYSTEMS.map((ecosystem) => `${ecosystem}:typing_extensions`),
  "-typing_extensions",
  "{typing_extensions}",
  ".*extens.*",
  "pkg:pypi/typing_extensions",
  "typing_extensions:*",
  "typing_extensions: pinned",
])("holds what %s means", (entry) => {
  expect(["typing-extensions", "mypy"].map(guardedNames([entry]))).toEqual([true, false]);
});

it.each([
  ["@types/", "@types/node"],
  ["github.com/aws/sdk/*", "github.com/aws/sdk"],
  ["org.springframework.", "org.springframework.boot:spring-boot"],
  ["eslint-", "eslint-plugin-x"],
  ["docker://node", "node"],
  ["library/node", "node"],
  ["node", "mirror.example/docker/library/node"],
  ["psf/black", "git@github.com:psf/black.git"],
  ["node:*-alpine", "node"],
  ["org.slf4j:slf4j-api:+", "org.slf4j:slf4j-api"],
  ["https://github.com/aws/aws-sdk-go", "github.com/aws/aws-sdk-go/v2"],
  ["github.com/psf/black", "https://github.com/psf/black"],
  ["https://github.com/psf/black.git", "https://github.com/psf/black"],
  ["@std/path", "@jsr/std__path"],
  ["example/lint", "https://github.com/example/lint.git"],
  ["github.com/aws/", "github.com/aws/aws-sdk-go"],
  ["org.slf4j:", "org.slf4j:slf4j-api"],
  ["node_modules/alpha", "alpha"],
  ["node:lts", "node"],
  ["node", "docker.io/library/node"],
  ["registry.example/a/b:latest", "registry.example/a/b"],
  ["golang.org/x/...", "golang.org/x/net"],
  ["gopkg.in/yaml", "gopkg.in/yaml.v3"],
  ["org.slf4j:slf4j-api:jar:1.0", "org.slf4j:slf4j-api"],
  ["github.com/a/b/v2", "github.com/a/b/v3"],
  ["pkg:maven/org.slf4j/slf4j-api", "org.slf4j:slf4j-api"],
  ["docker.io/library/node", "node"],
  ["https://github.com/actions/checkout", "actions/checkout"],
  ["dotnet/sdk", "images.example/dotnet/sdk"],
  ["pycqa/*", "https://git.example:8443/pycqa/flake8"],
  ["go.example/sdk/service/s3", "go.example/sdk"],
  ["org.example.tool:org.example.tool.gradle.plugin", "org.example.tool"],
  ["https://registry.example/package/@types/node/", "@types/node"],
  ["npm_and_yarn:alpha", "alpha"],
  ["gin", "go.example/gin-gonic/gin/v2"],
  ["org.slf4j:.*", "org.slf4j:slf4j-api"],
  ["codeql-action", "github/codeql-action/init"],
  ["aws-sdk-go-v2", "github.com/aws/aws-sdk-go-v2/service/s3"],
  ["service/s3", "github.com/aws/aws-sdk-go-v2/service/s3"],
  ["images.example/library/node:22", "node"],
  ["images.example/dotnet/sdk", "dotnet/sdk"],
  ["org.springframework.*:.*", "org.springframework.boot:spring-boot"],
  ...["@aws-.*/.*", "@.*/client-s3", ".+-s3", "aws-sdk/*", "{@aws-sdk/,@nrwl/}"].map((entry) => [
    entry,
    "@aws-sdk/client-s3",
  ]),
  ["{react@18,vue@3}", "vue"],
  ["node:{20,22}", "node"],
  ["node:lts-alpine@sha256:0a", "node"],
  ["pkg:maven/org.slf4j/slf4j-api@2.0.1", "org.slf4j:slf4j-api"],
  ["acme/hooks", "git@git.example:acme/hooks.git"],
  ["git@git.example:acme/hooks.git", "https://git.example/acme/hooks"],
  ["tokio_util/codec", "tokio-util"],
  ["go.example/a/b/v2@v2.1.0", "go.example/a/b/v3"],
  ["gopkg.in/yaml.v2", "gopkg.in/yaml.v3"],
])("lets %s hold %s", (entry, name) => {
  expect([name, "github.com/other/sdk"].map(guardedNames([entry]))).toEqual([true, false]);
});

it.each(["pkg:npm/%40types/node", "alpha#pinned", "!alpha", "@types/(.*)"])("calls the name %s unclear", (entry) => {
  expect(unclearEntry([entry], "name")).toBe(entry);
});

it.each([
  ["docs/legal|docs/hr", true],
  ["docs/legal/(.*)", true],
  ["-docs/legal/", true],
  ["docs/{2020..2025}/", true],
  ["docs/v[0-9]{4}/", true],
  [".", true],
  ["docs/'Legal Terms'/", true],
  ["docs/Users' Guide/", false],
  ["docs/***/*.md", true],
  ["docs/legal/# lawyers", true],
  ["docs/{lang}/legal/", true],
  ["docs/.../legal/", true],
  ["* @acme/legal", true],
  ["docs/$LANG/legal/", true],
  ["app/routes/$id/", false],
  ["docs/{'legal','hr'}/", true],
  ["docs/Legal Terms @acme/legal", true],
  ['["docs/Legal Terms/"]', true],
  ["docs/[Cc]++/", true],
  ["{docs/,web/}{legal/,hr/}", true],
  ["{docs/legal,docs/hr}/*.{md,txt}", false],
  ["docs/legal:docs/hr", true],
  ["glob:docs/legal/**", true],
  ["docs/{legal hr}", true],
  ["<docs/legal>", true],
  ["~/docs/legal", true],
  ["docs/@(legal)/", true],
  ["docs/legal%20terms", true],
  ["app/(shop)/*", false],
  ["docs/.*\\.md", true],
  ["docs/legal\u200b/", true],
  ["app/\\[id\\]/", false],
  ["docs/Q&A (alt)/", false],
  ["docs/法律/", false],
])("calls %s unclear: %s", (entry, isUnclear) => {
  expect(unclearEntry([entry], "path")).toBe(isUnclear ? entry : undefined);
});

it("does not widen a Maven artifact to its group", () => {
  expect(guardedNames(["org.slf4j:slf4j-api"])("org.slf4j:slf4j-simple")).toBe(false);
});

it.each([
  ["status/{wip, hold}", "status/hold"],
  ["{wip,hold}-*", "wip-docs"],
  ["[WIP]", "[wip]"],
  ["blocked:", "blocked: legal"],
  ["{blocked,needs}:", "needs: legal"],
  ["status:?blocked", "status: blocked"],
  ["hold (Q[1-4])", "hold (Q3)"],
  ["on-?holds?", "on hold"],
  ['wip, "blocked, legal"', "blocked, legal"],
  ["incelemede", "İncelemede"],
  ["status:blocked", "Status: Blocked"],
  ["status / blocked", "status::blocked"],
  ["do-not-merge/", "do-not-merge/hold"],
  ["on hold?", "On_Hold?"],
  ["⚠\ufe0f hold", "⚠ hold"],
  ...["[Hh]old", "hol?", "[wip, hold]", "-hold", "* hold", "+ hold", "1. hold", "hold #not ready"].map((entry) => [
    entry,
    "hold",
  ]),
])("blocks with %s the label %s, and no other", (entry, label) => {
  expect([label, "docs", "merge"].map(guardedLabels([entry]))).toEqual([true, false, false]);
});

it.each(["status: on hold", "do-not-merge/hold", "team::a.b_c"])(
  "blocks %s with a glob for any stretch of it",
  (label) => {
    const globs = [...label].flatMap((_, from) =>
      [...label.slice(from)].flatMap((_, length) => {
        const [before, stretch, after] = [
          label.slice(0, from),
          label.slice(from, from + length + 1),
          label.slice(from + length + 1),
        ];
        return /^[a-z](.*[a-z])?$/.test(stretch) ? [`${before}*${after}`, `${before}{${stretch},zz}${after}`] : [];
      }),
    );
    expect(globs.length).toBeGreaterThan(50);
    expect(globs.filter((glob) => !unclearLabel([glob]) && !guardedLabels([glob])(label))).toEqual([]);
  },
);

it.each(["docs/legal/ # the lawyers docs/hr/\n", "(docs/legal/, docs/hr/)", "docs/(legal,hr)/"])(
  "cannot tell what %j lists",
  (item) => expect(unclearEntry([item], "path")).toBeDefined(),
);

it.each([
  ...[
    "wip|hold",
    "/wip/i",
    "^hold$",
    "hold.*",
    "on.?hold",
    "on[-_ ]?hold",
    "blocked.+",
    "needs-(qa|legal)",
    "wip(:x)?",
    "“wip”",
    "hold\u200b",
    "保留、作業中",
    "• hold",
    "['wip']",
    "{wip}",
    '["on hold"]',
  ].map((entry) => [entry, entry]),
  ...["[WIP]", "on hold?", "status/*", "c++", "blocked (legal)", "won't fix", "🙅🏽‍♀️ no", "🇩🇪 review"].map((entry) => [
    entry,
    undefined,
  ]),
  ["wip # note, hold", "wip # note, hold"],
])("finds in the labels %s the unclear entry %s", (entry, unclear) => {
  expect(unclearLabel([entry])).toBe(unclear);
});

it.each(["app/[...slug]/", "app/[doc-id]/", "app/[[...slug]]/"])("guards the folder that is named %s", (folder) => {
  expect([`${folder}page.js`, "app/page.js"].map(guardedPaths([folder]))).toEqual([true, false]);
});

it.each([
  "\n    docs/Legal Terms/a.md\n    docs/hr/",
  "\n    docs/Legal Terms/a.md\r\n\r\n    docs/hr/\r",
  ">-\n    docs/hr/a.md # people\n    docs/Legal Terms/",
  "\n    - docs/hr/a.md\n      - docs/Legal Terms/",
  '"docs/hr/a.md\n    docs/Legal Terms/"',
  "\n    -docs/Legal Terms/",
  "docs/hr/ docs/Legal Terms/",
  "docs/hr/** docs/Legal Terms/**",
  ">-\n    docs/hr/, docs/Legal\n    Terms/",
  "docs/{hr, Legal Terms}/",
  "\n    - docs/Legal\n      Terms/",
  "\n    docs/hr/\n    'docs/Legal Terms/'",
  '"{docs/Legal Terms/,docs/hr/}"',
])("keeps from the gate and the model what is listed as %j", (list) => {
  const text = `gate:\n  protectedPaths: ${list}\nreview:\n  ignore: ${list}\n`;
  const { config, problems } = loadConfig({}, { path: "own.yml", text });
  expect(problems).toEqual([]);
  for (const matches of [guardedPaths(config.gate.protectedPaths), pathMatcher(config.review.ignore)])
    expect(["docs/Legal Terms/a.md", "docs/a.md"].map(matches)).toEqual([true, false]);
});

it.each(["docs/Qualité, sécurité.md", "docs/Terms;Conditions.md"])("guards %s on a line of its own", (path) => {
  for (const line of [path, `- ${path}`, `${path} # why`, `a.md, "${path}",`])
    expect(guardedPaths([`docs/hr/\n${line}\n`])(path)).toBe(true);
});

it.each(["helper-agent", "other, helper-agent", "*-agent", "@helper-*"])(
  "knows an agent that is listed as %s",
  (entry) => {
    expect(["helper-agent", "maintainer"].map((login) => isKnownAgent(login, [entry]))).toEqual([true, false]);
  },
);

it.each(["! blocked", "!needs legal", "!!DO NOT MERGE!!"])(
  "holds merges for the label %s, which YAML reads as tagged",
  (entry) => {
    const { policy } = loadConfig({}, { path: "own.yml", text: `gate:\n  blockingLabels:\n    - ${entry}\n` });
    expect(policy.problems).toEqual([expect.stringContaining("gate.blockingLabels has")]);
  },
);

it.each([
  ["wip", "someone", true],
  ["bug", "importer", true],
  ["bug", "someone", false],
])("reads `review.skip` lists that are one string: a label %s by %s is skipped, %s", (label, login, isSkipped) => {
  const config = effectiveConfig({}, { review: { skip: { labels: ["wip, later"], authors: ["mirror, importer"] } } });
  expect(isReviewSkipped({ labels: [label], author: { login } }, config)).toBe(isSkipped);
});

it.each([
  ["*", true],
  ["acme/{shop,site.js}", true],
  ["*/shop-*", true],
  ["https://git.example/acme/shop", false],
  ["git.example/acme", false],
  ["acme/shop.git", false],
  ["@acme/shop", false],
  ["acme/shop/*", false],
  ["acme/.*", false],
  ["acme/shop-.*", false],
  ["acme/{shop}", false],
])("takes %s for a rule's repository: %s", (repo, isValid) => {
  const text = `steward: { rules: [{ match: { repo: "${repo}" }, allow: [] }] }`;
  expect(loadConfig({}, { path: "own.yml", text }).problems).toEqual(
    isValid ? [] : [expect.stringContaining("owner/name")],
  );
});

it.each([
  ["Auth0.ManagementApi", "nuget", "Auth0ManagementApiPackageVersion", true],
  ["pkg:maven/org.slf4j/slf4j-api", "maven", "slf4j.version", true],
  ["guava", "maven", "dep.guava.version", true],
  ...["jacksonDatabindVersion", "version.com.example.jackson.databind"].map((name) => [
    "jackson-databind",
    "maven",
    name,
    true,
  ]),
  ["spark-core_2.12", "maven", ["org.example:spark-core_$", "{scala}"].join(""), true],
  ["MediatR", "nuget", "MediatRPackageVersion", true],
  ["io.{netty,grpc}:*", "maven", "transport.version", true],
  ["io.netty/netty-handler", "maven", "transport.version", true],
  ["Microsoft.{Extensions,AspNetCore}.*", "nuget", "LoggingPackageVersion", true],
  ...["react", "node:22.1", "go.example/a/b", "pkg:npm/react"].map((entry) => [entry, "maven", "guava.version", false]),
])("lets %s hold the %s property %s: %s", (entry, ecosystem, name, isHeld) => {
  expect(heldNames([entry])({ ecosystem, name })).toBe(isHeld);
});

it("holds merges for a check whose paths are all commented out", () => {
  const text = "checks:\n  - name: a\n    question: Is it so\n    when: |\n      # docs/\n";
  expect(loadConfig({}, { path: "own.yml", text }).policy.problems).toEqual([expect.stringContaining("checks.when")]);
});

it.each(["|", ">-", ""])("takes forty paths that are wrapped over lines after %j", (style) => {
  const paths = Array.from({ length: 40 }, (_, index) => `docs/contracts/region-${index}/`);
  const text = `gate:\n  protectedPaths: ${style}\n    ${paths.join(",\n    ")}\n`;
  const { config, problems } = loadConfig({}, { path: "own.yml", text });
  expect([problems, new Set(config.gate.protectedPaths)]).toEqual([[], new Set(paths)]);
});

it.each([
  ["gate", "blockingLabels", "protectedPaths: docs/legal/", 1],
  ["steward", "hold", "maxLevel: patch", 1],
  ["review", "ignore", "enforce: true", 1],
  ["gate", "blockingLabels", "hold: legal", 0],
])("finds in the block %s.%s, with the line `%s`, %i keys that are indented too far", (section, key, line, count) => {
  const text = `${section}:\n  ${key}: |\n    first\n    ${line}\n`;
  const { policy } = loadConfig({}, { path: "own.yml", text });
  expect(policy.problems).toEqual(Array(count).fill(expect.stringContaining("indented too far")));
});

it("warns of a path with a space that matches only by one of its words", () => {
  const protectedPaths = ["docs/Security Policy.md", "docs/Our Terms.md", "docs/security/ NOTICE"];
  const paths = ["docs/Security-Policy.md", "docs/security/keys.md", "docs/Our Terms.md", "NOTICE"];
  expect(idleGuards({ gate: { protectedPaths } }, { paths })).toEqual([expect.stringContaining("Security Policy")]);
});

it("refuses an exception among the checks to ignore", () => {
  const { problems } = parseConfig('gate: { ignoreChecks: ["e2e-*", "!e2e-smoke"] }', "policy");
  expect(problems).toEqual([{ line: 1, message: expect.stringContaining("negated") }]);
});

it.each([
  "steward: { rules: [{ match: { package: ! alpha }, allow: patch }] }",
  "steward: { rules: [{ match: { type: ! production }, allow: patch }] }",
  "steward:\n  rules:\n    - match: ! { package: alpha }\n      allow: patch",
  "checks: [{ name: a, question: Is it so, when: ! [docs/, test/] }]",
  "checks: [{ name: a, question: Is it so, unless: [! docs/] }]",
  "gate: { protectedPaths: ! [docs/] }",
  "gate: { ignoreChecks: [! smoke] }",
])("refuses the negation in %s", (text) => {
  expect([text, text.replace("! ", "")].map((one) => parseConfig(one, "policy").problems.length > 0)).toEqual([
    true,
    false,
  ]);
});
