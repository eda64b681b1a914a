import { excerpt, groupBy, omit, once, type Table, table, text } from "../data.ts";
import type {
  Declared,
  Edge,
  LockedPackage,
  LockFormat,
  Lockfile,
  Manifest,
  ManifestFormat,
  Member,
  Project,
} from "../model.ts";
import { beside, besideAndAbove } from "../paths.ts";
import { respell } from "../ranges.ts";
import { parseJson } from "../syntax.ts";
import { asTargets, hashOf, indexById, takeRange } from "./declarations.ts";
import { descendants, type Element, outline, parseXml, type Slot, takeVersions } from "./xml.ts";

const NUGET = { ecosystem: "nuget", family: "nuget", scheme: "nuget" } as const;
const ITEMS = ["PackageReference", "PackageVersion", "GlobalPackageReference", "PackageDownload", "package", "Sdk"];
const LOCKFILE = /(^|\/)packages\.([^/]+\.)?lock\.json$/;
const TYPES = ["Direct", "Transitive", "CentralTransitive", "Project"];
const REFERENCE = /\$\(([^)$]+)\)/;

export const msbuildProject: ManifestFormat = {
  ...NUGET,
  kind: "manifest",
  pattern:
    /(^|\/)([^/]+\.(cs|fs|vb)proj|(Directory\.)?Packages\.props|Directory\.Build\.(props|targets)|Versions\.props|packages\.config)$/i,
  neighbours: (path) => beside(path, ["packages.lock.json"]),
  copiedBy: LOCKFILE,
  parse: parseProject,
};

export const dotnetTools: ManifestFormat = {
  ...NUGET,
  kind: "manifest",
  pattern: /(^|\/)dotnet-tools\.json$/,
  parse(source) {
    const root = parseJson(source);
    const declared = Object.entries(table(root.tools)).map(
      ([name, tool]): Declared => ({
        name,
        section: "tools",
        role: "unlocked",
        development: true,
        range: takeRange(table(tool), "version", "nuget"),
      }),
    );
    return { declared, rest: root };
  },
};

export const nugetLock: LockFormat = {
  ...NUGET,
  kind: "lockfile",
  pattern: LOCKFILE,
  neighbours: (path) => besideAndAbove(path, ["Directory.Packages.props"]),
  // A version has one list of dependencies for each framework.
  variableEdges: true,
  parse: parseNugetLock,
};

function parseProject(source: string): Manifest {
  const root = parseXml(source);
  const elements = descendants(root);
  const properties = elements.filter(({ tag }) => tag === "PropertyGroup").flatMap(({ children }) => children);
  const used = new Set([...source.matchAll(new RegExp(REFERENCE, "g"))].map((match) => match[1]));
  // By convention, these hold the versions of packages that other files refer to.
  const shared = properties
    .filter(({ tag }) => /.PackageVersion$/.test(tag) && !used.has(tag))
    .map((property): Slot => ({ name: property.tag, section: "PropertyGroup", holder: property, key: "text" }));
  const slots = [...elements.filter(({ tag }) => ITEMS.includes(tag)).flatMap(slotsOf), ...shared];
  const versioned = properties.filter(({ tag }) => !/^(?:Version|VersionPrefix|PackageVersion)$/.test(tag));
  const declared = takeVersions(root, slots, {
    scheme: "nuget",
    properties: versioned,
    reference: REFERENCE,
    ignoresCase: true,
  });
  // Any item may sit under a condition, and NuGet ignores the case of names.
  return {
    declared: declared.map((entry) => ({ ...entry, alias: entry.name.toLowerCase(), conditional: true })),
    rest: outline(root),
  };
}

function slotsOf({ tag: section, attributes, children }: Element): Slot[] {
  const name = text(attributes.Include ?? attributes.Update ?? attributes.id ?? attributes.Name);
  // A list, a wildcard or another item's name can stand for any package, so a change to its version is no bump.
  if (/[;*?]|[@%]\(/.test(name)) return [];
  const privateAssets = attributes.PrivateAssets ?? children.find(({ tag }) => tag === "PrivateAssets")?.text;
  const development =
    section === "GlobalPackageReference" ||
    attributes.developmentDependency === "true" ||
    /^all$/i.test(text(privateAssets));
  const isVersion = (key: string) => /^version(?:override)?$/i.test(key);
  return [
    ...Object.keys(attributes)
      .filter(isVersion)
      .map((key) => ({ name, section, development, holder: attributes, key })),
    ...children
      .filter(({ tag }) => isVersion(tag))
      .map((holder) => ({ name, section, development, holder, key: "text" })),
  ];
}

function parseNugetLock(source: string): (members: readonly Member[]) => Lockfile {
  const root = parseJson(source);
  const frameworks = Object.entries(table(root.dependencies));
  const entries = frameworks.flatMap(([framework, group]) =>
    Object.entries(table(group)).map(([name, entry]) => ({ framework, name, entry: table(entry) })),
  );

  function edgeTo(framework: string, name: string, range: unknown): Edge {
    const alias = name.toLowerCase();
    // A runtime's list, such as `net8.0/linux-x64`, adds to its framework's.
    const target = byId.get(`${framework} ${alias}`) ?? byId.get(`${framework.split("/")[0]} ${alias}`);
    return { name: alias, range: text(range) || undefined, targets: asTargets(target) };
  }
  function edgesOf(framework: string, entry: Table): Edge[] {
    return Object.entries(table(entry.dependencies)).map(([name, range]) => edgeTo(framework, name, range));
  }

  const packages = entries.map(({ framework, name, entry }): LockedPackage => {
    if (!TYPES.includes(text(entry.type))) throw new Error(`${name} has the unknown type ${excerpt(entry.type)}`);
    const local = entry.type === "Project";
    return {
      id: `${framework} ${name.toLowerCase()}`,
      name: name.toLowerCase(),
      spelling: name,
      version: local ? "workspace" : text(entry.resolved),
      entry,
      local,
      origin: () => ({
        kind: local ? "other" : "registry",
        sources: [],
        hashes: hashOf("sha512", text(entry.contentHash)),
        unknown: omit(entry, ["type", "requested", "resolved", "contentHash", "dependencies"]),
      }),
      edges: once(() => (local ? [] : edgesOf(framework, entry))),
    };
  });
  const byId = indexById(packages);
  const rest = { ...omit(root, ["dependencies"]), frameworks: frameworks.map(([framework]) => framework).sort() };
  return (members) => {
    const isProject = ({ file }: Member) => /proj$/i.test(file);
    const manifestsOf = (owners: readonly Member[]) => owners.map(({ manifest }) => manifest);
    const settings = members.filter((member) => !isProject(member) && member.file !== "dotnet-tools.json");
    const inherited = settings.filter(
      ({ directory, file }) => /^(?:\.\.\/?)*$/.test(directory) || !/^(?:Directory|packages\.config)/i.test(file),
    );
    const own = manifestsOf([
      ...members.filter((member) => isProject(member) && member.directory === ""),
      ...inherited,
    ]);
    const asCopy = (edge: Edge) => ({ ...edge, specifier: edge.targets[0]?.local ? undefined : (edge.range ?? "") });
    const projects = [...groupBy(entries, ({ framework }) => framework)].flatMap(([id, group]): Project[] => {
      const direct = group.filter(({ entry }) => entry.type === "Direct");
      const edges = direct.map(({ name, entry }) => asCopy(edgeTo(id, name, entry.requested)));
      // The lockfile also copies the requirements of each project that this one refers to.
      const referenced = group
        .filter(({ entry }) => entry.type === "Project")
        .map(({ name, entry }) => {
          const named = members.filter(
            ({ file }) => file.replace(/\.\w+proj$/i, "").toLowerCase() === name.toLowerCase(),
          );
          const copiedFrom = manifestsOf([...named, ...inherited]);
          return { id: `${name} in ${id}`, edges: edgesOf(id, entry).map(asCopy), copiedFrom, sharedManifests: true };
        });
      return [{ id, edges, copiedFrom: own, sharedManifests: true }, ...referenced];
    });
    const central = groupBy(
      own.flatMap(({ declared }) => declared).filter(({ section }) => section === "PackageVersion"),
      ({ name }) => name.toLowerCase(),
    );
    const conflicts = entries.flatMap(({ name, entry: { type, requested } }) => {
      const ranges =
        (type === "CentralTransitive" && central.get(name.toLowerCase())?.flatMap(({ range }) => range ?? [])) || [];
      const agrees =
        ranges.length === 0 || ranges.some((range) => respell(range, "nuget") === respell(text(requested), "nuget"));
      return agrees ? [] : [`it asks for ${name} ${requested}, but the central version is ${ranges.join(" or ")}`];
    });
    return { packages, projects, conflicts, rest };
  };
}
