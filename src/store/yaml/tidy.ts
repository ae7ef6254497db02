// Turns YAML as people type it into what a schema expects: its spelling of keys and choices, and its types.
import * as z from 'zod/mini';
import { nearestWord, sameWord, spellingAdvice } from '../../core/spelling.ts';
import { isMapping, type KeyPath, type Mapping, UnknownKey, type YamlDocument } from './document.ts';

/** The part of a JSON Schema that says how a value is typed. */
export interface Shape {
  type?: string | string[];
  enum?: unknown[];
  const?: unknown;
  anyOf?: Shape[];
  items?: Shape;
  properties?: Record<string, Shape>;
  /** Without `properties`: what stands under the names that the person chooses. */
  additionalProperties?: Shape | boolean;
}

export const shapeOf = (schema: z.ZodMiniType): Shape => z.toJSONSchema(schema, { io: 'input' }) as Shape;

function toBoolean(text: string): boolean | undefined {
  if (/^(true|yes|on)$/i.test(text)) return true;
  return /^(false|no|off)$/i.test(text) ? false : undefined;
}

const toNumber = (text: string): number | undefined =>
  /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : undefined;

function toChoice(text: string, choices: string[]): string | undefined {
  const truth = toBoolean(text);
  // Tools that follow YAML 1.1 rewrite `off` as `false`.
  return sameWord(text, choices) ?? choices.find((choice) => truth !== undefined && toBoolean(choice) === truth);
}

/** `undefined` where the text stays text. */
function convert(text: string, shape: Shape): unknown {
  if (shape.enum || shape.const) return toChoice(text, (shape.enum ?? [shape.const]).map(String));
  const types = [shape.type].flat();
  if (types.includes('boolean')) return toBoolean(text);
  return types.includes('number') || types.includes('integer') ? toNumber(text) : undefined;
}

/**
 * A secret that was typed without its key reads as a key. So only a short word with a value is named,
 * and none in `fleet`.
 */
const mayBeNamed = (path: KeyPath, value: unknown): boolean =>
  value !== null && /^[a-z][a-zA-Z]{0,11}$/.test(String(path.at(-1))) && !sameWord('fleet', path.map(String));

function unknownKey(document: YamlDocument, path: KeyPath, value: unknown, fields: Record<string, Shape>): UnknownKey {
  const key = String(path.at(-1));
  const known = Object.keys(fields);
  const parent = known.find((name) => sameWord(key, Object.keys(fields[name]?.properties ?? {})));
  if (parent) return new UnknownKey(document.errorAt(path, `unknown key here; indent it under ${parent}`));
  const nearest = nearestWord(key, known);
  const named = nearest || mayBeNamed(path, value) ? path : path.slice(0, -1);
  return new UnknownKey(document.errorAt(path, `unknown key; ${spellingAdvice(key, known)}`, named), nearest);
}

function tidyFields(document: YamlDocument, value: Mapping, fields: Record<string, Shape>, path: KeyPath): Mapping {
  const tidied: Mapping = {};
  for (const [typed, item] of Object.entries(value)) {
    const key = sameWord(typed, Object.keys(fields));
    if (!key) throw unknownKey(document, [...path, typed], item, fields);
    if (key in tidied) throw document.errorAt([...path, typed], `${key} is given twice; keep one`);
    // A key with nothing after it is as good as left out.
    if (item !== null) tidied[key] = tidy(document, item, fields[key] as Shape, [...path, typed]);
  }
  return tidied;
}

/** Throws at an unknown key. Any other misfit is left as it is, for the schema to refuse. */
export function tidy(document: YamlDocument, value: unknown, shape: Shape, path: KeyPath = []): unknown {
  const options = shape.anyOf ?? [shape];
  if (typeof value === 'string') {
    return options.map((option) => convert(value, option)).find((converted) => converted !== undefined) ?? value;
  }
  if (Array.isArray(value)) {
    const { items } = options.find(({ type }) => type === 'array') ?? {};
    return items ? value.map((item, index) => tidy(document, item, items, [...path, index])) : value;
  }
  const mapping = value ?? {};
  const expected = options.find(({ type }) => type === 'object');
  if (!expected || !isMapping(mapping)) return value;
  if (expected.properties) return tidyFields(document, mapping, expected.properties, path);
  const entry = expected.additionalProperties as Shape;
  return Object.fromEntries(
    Object.entries(mapping).map(([name, item]) => [name, tidy(document, item, entry, [...path, name])]),
  );
}
