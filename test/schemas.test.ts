// `npm run schemas` runs this file with --update, which rewrites schemas/.

import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import * as z from 'zod/mini';
import { PretendMachine } from '../src/cli/views/demo/machine.ts';
import { CLIENT_IDS } from '../src/clients/index.ts';
import { clientId, verdictJson, verdictSchema } from '../src/core/verdict.ts';
import { replaySnapshots } from '../src/monitor/replay.ts';
import { loadOverShipped } from '../src/rules/parser/load.ts';
import { configSchema } from '../src/store/config/schema.ts';
import { installedPath } from '../src/store/installation.ts';
import { offVerdict } from '../src/store/light/read-verdict.ts';

/** Defaults are held in bytes and milliseconds, which is not how they are typed. */
function dropHeldDefaults({ jsonSchema }) {
  if (typeof jsonSchema.default === 'number' && !/integer|number/.test(jsonSchema.type)) delete jsonSchema.default;
}

function listClients({ zodSchema, jsonSchema }) {
  if (zodSchema === clientId) jsonSchema.enum = CLIENT_IDS;
}

/** A host's entry points at the sections, which would otherwise stand in the file twice. */
function configJsonSchema() {
  const file = z.extend(configSchema, { hosts: z.optional(z.record(z.string(), configSchema)) });
  const schema = z.toJSONSchema(file, { io: 'input', override: dropHeldDefaults });
  const sections = Object.keys(configSchema.shape).map((name) => [name, { $ref: `#/properties/${name}` }]);
  schema.properties.hosts.additionalProperties.properties = Object.fromEntries(sections);
  return schema;
}

const SCHEMAS = {
  verdict: z.toJSONSchema(verdictSchema, { io: 'input', override: listClients }),
  config: configJsonSchema(),
};

function faultsOf(name, value) {
  const ajv = new Ajv2020({ strict: false });
  return ajv.validate(SCHEMAS[name], value) ? '' : ajv.errorsText();
}

test.each(Object.keys(SCHEMAS))('schemas/%s.schema.json is current; if not, run `npm run schemas`', async (name) => {
  const text = `${JSON.stringify({ title: `mac-pressure ${name}`, ...SCHEMAS[name] }, null, 2)}\n`;
  await expect(text).toMatchFileSnapshot(installedPath('schemas', `${name}.schema.json`));
});

test('the verdicts of an incident validate, and the schema knows each of their fields', async () => {
  const machine = new PretendMachine(0);
  machine.startTests();
  machine.abandonTests();
  const validate = new Ajv2020({ strict: false }).compile(SCHEMAS.verdict);
  for await (const { verdict } of replaySnapshots(machine.snapshots(), loadOverShipped())) {
    const published = JSON.parse(verdictJson(verdict));
    expect(validate(published), JSON.stringify(validate.errors)).toBe(true);
    expect(verdictSchema.parse(published)).toEqual(published);
    if (verdict.light === 'RED' && verdict.culprits.length > 0) return;
    expect(verdict.at).toBeLessThan(3_600_000);
  }
});

test("a reader's own verdict validates, also with a field from a later version, and a wrong light does not", () => {
  expect(faultsOf('verdict', { ...offVerdict(1), later: 1 })).toBe('');
  expect(faultsOf('verdict', { ...offVerdict(1), light: 'BLUE' })).toContain('light');
});

test('every config in the docs validates, and a misspelt key does not', () => {
  const configs = readdirSync(installedPath('docs'))
    .filter((name) => name.endsWith('.md'))
    .flatMap((name) => [...readFileSync(installedPath('docs', name), 'utf8').matchAll(/```yaml\n(.*?)```/gs)])
    .map(([, text]) => parse(text.replace('key: UUID', `key: ${randomUUID()}`)))
    .filter((value) => Object.keys(value).some((key) => key in configSchema.shape));
  expect(configs).not.toEqual([]);
  for (const config of configs) expect(faultsOf('config', config), JSON.stringify(config)).toBe('');
  expect(faultsOf('config', { hosts: { '*': { guard: { mood: 'warn' } } } })).toContain('additional properties');
});
