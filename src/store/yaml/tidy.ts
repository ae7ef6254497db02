// Turns YAML as people type it into what a schema expects: its spelling of keys and choices, and its types.
import * as z from 'zod/mini';
import { UserError } from '../../core/errors.ts';
import { nearestWord, sameWord } from '../../core/spelling.ts';
import type { YamlDocument } from './document.ts';
import { type KeyPath, UnknownKey } from './fault.ts';

type Schema = z.core.$ZodType;
export type Mapping = Record<string, unknown>;

export const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The definition of what is typed, below defaults and transforms. */
function inputOf(schema: Schema): z.core.$ZodTypes['_zod']['def'] {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (def.type === 'pipe') return inputOf(def.in);
  return 'innerType' in def ? inputOf(def.innerType) : def;
}

function toBoolean(text: string): boolean | undefined {
  if (/^(true|yes|on)$/i.test(text)) return true;
  return /^(false|no|off)$/i.test(text) ? false : undefined;
}

const toNumber = (text: string): number | undefined =>
  /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : undefined;

function toChoice(text: string, choices: unknown[]): unknown {
  const truth = toBoolean(text);
  // Tools that follow YAML 1.1 rewrite `off` as `false`.
  const word = sameWord(text, choices.map(String));
  return choices.find((choice) =>
    word === undefined ? truth !== undefined && toBoolean(String(choice)) === truth : String(choice) === word,
  );
}

function tidyText(text: string, schema: Schema): unknown {
  const def = inputOf(schema);
  if (def.type === 'boolean') return toBoolean(text);
  if (def.type === 'number') return toNumber(text);
  if (def.type === 'enum') return toChoice(text, Object.values(def.entries));
  return def.type === 'literal' ? toChoice(text, def.values) : undefined;
}

/** A secret typed without its key reads as one. It is then no short word with a value, unless it is the fleet's. */
const isHarmless = (path: KeyPath, value: unknown): boolean =>
  value !== null && /^[a-z][a-zA-Z]{0,11}$/.test(String(path.at(-1))) && !sameWord('fleet', path.map(String));

function unknownKey(document: YamlDocument, path: KeyPath, value: unknown, shape: z.core.$ZodShape): UnknownKey {
  const key = String(path.at(-1));
  const known = Object.keys(shape);
  const parent = known.find((name) => {
    const def = inputOf(shape[name] as Schema);
    return def.type === 'object' && sameWord(key, Object.keys(def.shape));
  });
  if (parent) return new UnknownKey(document.errorAt(path, `unknown key here; indent it under ${parent}`), undefined);
  const nearest = nearestWord(key, known);
  const advice = nearest ? `did you mean ${nearest}?` : `use ${known.join(', ')}`;
  const named = nearest || isHarmless(path, value) ? path : path.slice(0, -1);
  return new UnknownKey(document.errorAt(path, `unknown key; ${advice}`, named), nearest);
}

function tidyObject(document: YamlDocument, value: Mapping, def: z.core.$ZodObjectDef, path: KeyPath): Mapping {
  const entries = new Map<string, unknown>();
  for (const [typed, item] of Object.entries(value)) {
    const key = sameWord(typed, Object.keys(def.shape)) ?? typed;
    const schema = Object.hasOwn(def.shape, key) ? def.shape[key] : def.catchall;
    if (!schema || inputOf(schema).type === 'never') {
      throw unknownKey(document, [...path, typed], item, def.shape);
    }
    if (entries.has(key)) throw document.errorAt([...path, typed], `${key} is given twice; keep one`);
    // A key with nothing after it is as good as left out.
    if (item !== null) entries.set(key, tidy(document, item, schema, [...path, typed]));
  }
  return Object.fromEntries(entries);
}

const KINDS: Record<string, string> = { object: 'mapping', record: 'mapping', array: 'list', tuple: 'list' };

function tidyUnion(document: YamlDocument, value: unknown, options: readonly Schema[], path: KeyPath): unknown {
  const kind = (isMapping(value) && 'mapping') || (Array.isArray(value) && 'list') || undefined;
  const outcomes = options
    .filter((option) => KINDS[inputOf(option).type] === kind)
    .map((option) => {
      try {
        const tidied = tidy(document, value, option, path);
        return { tidied, fits: z.safeParse(option, tidied).success };
      } catch (error) {
        if (error instanceof UserError) return { error };
        throw error;
      }
    });
  // `5` for "text or a number" is the number.
  const best =
    outcomes.find(({ fits, tidied }) => fits && tidied !== value) ??
    outcomes.find(({ fits }) => fits) ??
    outcomes.find(({ error }) => !error) ??
    outcomes[0];
  if (best?.error) throw best.error;
  return best?.tidied ?? value;
}

/** Throws at an unknown key. Any other misfit is left as it is, for the schema to refuse. */
export function tidy(document: YamlDocument, value: unknown, schema: Schema, path: KeyPath = []): unknown {
  const def = inputOf(schema);
  if (def.type === 'union') return tidyUnion(document, value, def.options, path);
  if (typeof value === 'string') return tidyText(value, schema) ?? value;
  if (def.type === 'array' && Array.isArray(value)) {
    return value.map((item, index) => tidy(document, item, def.element, [...path, index]));
  }
  const mapping = value ?? {};
  if (!isMapping(mapping)) return value;
  if (def.type === 'object') return tidyObject(document, mapping, def, path);
  if (def.type !== 'record') return value;
  return Object.fromEntries(
    Object.entries(mapping).map(([key, item]) => [key, tidy(document, item, def.valueType, [...path, key])]),
  );
}
