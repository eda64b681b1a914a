import { groupBy } from "../data.ts";
import type { Manifest, ManifestFormat } from "../model.ts";
import { beside } from "../paths.ts";
import { childrenOf, descendants, type Element, outline, parseXml, type Slot, takeVersions } from "./xml.ts";

const ARTIFACTS = ["dependency", "plugin", "parent", "extension", "path", "annotationProcessorPath", "artifactItem"];
const REFERENCE = /\$\{([^}$]+)\}/;
/** Properties that choose the language or the project's own version. */
const NOT_A_DEPENDENCY = /^(?:java|jdk|maven\.compiler|project|revision|release|target|source|main)\b/i;

export const pom: ManifestFormat = {
  kind: "manifest",
  ecosystem: "maven",
  family: "maven",
  scheme: "maven",
  pattern: /(^|\/)(pom\.xml|\.mvn\/extensions\.xml)$/,
  unknownLockfiles: (path) => beside(path, ["lockfile.json", "dependencies-lock.json"]),
  parse: parsePom,
};

function parsePom(source: string): Manifest {
  const root = parseXml(source);
  const elements = descendants(root);
  const project = childrenOf(root, "project")[0];
  const ownVersion = REFERENCE.exec(childrenOf(project, "version")[0]?.text ?? "")?.[1];
  const properties = [project, ...elements.filter(({ tag }) => tag === "profile")]
    .flatMap((owner) => childrenOf(owner, "properties"))
    .flatMap(({ children }) => children)
    .filter(({ tag }) => tag !== ownVersion);
  const definitions = groupBy(properties, ({ tag }) => tag);
  function writtenOut(reference: string, property: string): string {
    const [only, other] = definitions.get(property) ?? [];
    return only && !other && /^[\w.-]{1,200}$/.test(only.text) ? only.text : reference;
  }
  const slots = elements
    .filter(({ tag }) => ARTIFACTS.includes(tag))
    .flatMap(slotsOf)
    .map((slot) => ({ ...slot, name: slot.name.replace(new RegExp(REFERENCE, "g"), writtenOut) }));
  // A property that this file never uses versions something in a module or in the parent.
  const used = new Set([...source.matchAll(new RegExp(REFERENCE, "g"))].map((match) => match[1]));
  const hasRelatives = ["modules", "parent"].some((tag) => childrenOf(project, tag).length > 0);
  const inherited = properties
    .filter(({ tag }) => hasRelatives && !used.has(tag) && /version/i.test(tag) && !NOT_A_DEPENDENCY.test(tag))
    .map((property): Slot => ({ name: property.tag, section: "properties", holder: property, key: "text" }));
  const declared = takeVersions(root, [...slots, ...inherited], { scheme: "maven", properties, reference: REFERENCE });
  return { declared, rest: outline(root) };
}

function slotsOf(artifact: Element): Slot[] {
  const field = (tag: string) => childrenOf(artifact, tag)[0]?.text;
  if (!field("artifactId")) return [];
  const name = `${field("groupId") ?? "org.apache.maven.plugins"}:${field("artifactId")}`;
  return childrenOf(artifact, "version").map((holder) => ({
    name,
    section: artifact.tag,
    development: field("scope") === "test",
    holder,
    key: "text",
  }));
}
