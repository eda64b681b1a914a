import { XMLParser } from "fast-xml-parser";
import { groupBy, list, type Table, table, text } from "../data.ts";
import { BLANK, type Declared } from "../model.ts";
import { isRange } from "../ranges.ts";
import type { Scheme } from "../versions.ts";

export type Element = {
  tag: string;
  attributes: Table;
  children: Element[];
  text: string;
};

/** A place in the tree that holds a version, or a reference to a property that does. */
export interface Slot {
  name: string;
  section: string;
  development?: boolean;
  holder: Table;
  key: string;
}

const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "",
  parseTagValue: false,
  processEntities: false,
});

export function parseXml(source: string): Element {
  // An entity could give any text another meaning.
  if (/<!(?:DOCTYPE|ENTITY)/i.test(source)) throw new Error("a DOCTYPE is not supported");
  return toElement("", {}, parser.parse(source, true));
}

function toElement(tag: string, attributes: Table, nodes: unknown): Element {
  const element: Element = { tag, attributes, children: [], text: "" };
  for (const { ":@": own, "#text": content, ...node } of list(nodes).map(table)) {
    element.text += text(content);
    for (const [name, inner] of Object.entries(node)) element.children.push(toElement(name, table(own), inner));
  }
  return element;
}

export function childrenOf(element: Element | undefined, tag: string): Element[] {
  return element?.children.filter((child) => child.tag === tag) ?? [];
}

export function descendants(element: Element): Element[] {
  return element.children.flatMap((child) => [child, ...descendants(child)]);
}

interface Dialect {
  scheme: Scheme;
  properties: readonly Element[];
  /** Matches a reference to a property, and captures its name. */
  reference: RegExp;
  ignoresCase?: boolean;
}

/** Blanks each slot's version, following references; one property may version several packages. */
export function takeVersions(root: Element, slots: readonly Slot[], dialect: Dialect): Declared[] {
  const { scheme, properties, reference, ignoresCase } = dialect;
  const idOf = (property: string) => (ignoresCase ? property.toLowerCase() : property);
  const definitions = groupBy(properties, ({ tag }) => idOf(tag));
  const rangesOf = new Map<string, string[]>();
  const taken: [Table, string][] = [];
  const followed = new Set(slots.map(({ holder }) => holder));

  function follow(holder: Table, key: string, seen: Set<string>): string[] {
    const value = text(holder[key]);
    const [whole, name = ""] = reference.exec(value) ?? [];
    const property = idOf(name);
    if (whole === value && !seen.has(property)) {
      seen.add(property);
      followed.add(holder);
      const ranges = (definitions.get(property) ?? []).flatMap((definition) => follow(definition, "text", seen));
      if (ranges.length > 0) rangesOf.set(property, ranges);
      return ranges;
    }
    if (!/\d/.test(value) || !isRange(value, scheme)) return [];
    taken.push([holder, key]);
    return [value];
  }

  function referencesIn(value: unknown): { name: string; range: string }[] {
    return [...text(value).matchAll(new RegExp(reference, "g"))].flatMap(([name, property = ""]) =>
      (rangesOf.get(idOf(property)) ?? []).map((range) => ({ name, range })),
    );
  }

  const read = slots.map((slot) => ({ ...slot, ranges: follow(slot.holder, slot.key, new Set()) }));
  // A property that is blanked also moves whatever uses it as part of a version, or outside any slot.
  const declared = read.flatMap(({ holder, key, ranges, ...entry }): Declared[] => {
    const all = ranges.length > 0 ? ranges : referencesIn(holder[key]).map(({ range }) => range);
    return all.length > 0 ? all.map((range) => ({ ...entry, range })) : [entry];
  });
  const slotKeys = new Set(slots.map(({ key }) => key));
  const elsewhere = descendants(root)
    .flatMap((element) => [
      followed.has(element) ? "" : element.text,
      ...Object.entries(element.attributes)
        .filter(([key]) => !(followed.has(element.attributes) && slotKeys.has(key)))
        .map(([, value]) => value),
    ])
    .flatMap(referencesIn);
  const unnamed = new Map(elsewhere.map((use) => [`${use.name} ${use.range}`, { ...use, section: "properties" }]));
  for (const [holder, key] of taken) holder[key] = BLANK;
  return [...declared, ...unnamed.values()];
}

/** The tree keyed by tag, so that a difference reads as a path. */
export function outline({ attributes, children, text: content }: Element): Table {
  const entries = children.map((child, index) => [`${child.tag}[${index}]`, outline(child)]);
  return { attributes, text: content, ...Object.fromEntries(entries) };
}
