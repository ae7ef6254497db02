import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MAX_PAYLOAD_BYTES, parsePayload, readPayload } from '../../src/hooks/payload.ts';

const HEAD = { session_id: 'a"b,}', tool_input: { command: 'make \\', list: [1, { a: 2 }] } };
const NEVER_MS = 2 ** 30;

test.each(['', 'null', '[1]', '"text"', '{', '\0\0', '}{,'])('%j is an empty payload', (text) => {
  expect(parsePayload(text)).toEqual({});
});

test('a payload cut anywhere keeps only whole fields', () => {
  const whole = { ...HEAD, tool_response: { stdout: 'x' } };
  const text = JSON.stringify(whole);
  for (let length = 0; length <= text.length; length++)
    expect(whole).toMatchObject(parsePayload(text.slice(0, length)));
  expect(parsePayload(text.slice(0, -4))).toEqual(HEAD);
});

test('any text gives an object', () => {
  const cutJson = fc.tuple(fc.json(), fc.nat(60)).map(([text, length]) => text.slice(0, length));
  fc.assert(fc.property(fc.oneof(cutJson, fc.string()), (text) => parsePayload(text).constructor !== Array));
});

test('a whole payload is used without waiting for the end of the input', async () => {
  const input = new PassThrough();
  const reading = readPayload(input, NEVER_MS);
  for (const byte of Buffer.from('{"a":{"b":"é"}}\n')) input.write(Buffer.of(byte));
  expect(await reading).toEqual({ a: { b: 'é' } });
});

test('an input that stalls or fails gives what came', async () => {
  const [stalling, failing] = [new PassThrough(), new PassThrough()];
  stalling.write('{"a":1,"b');
  const readings = [readPayload(stalling, 50), readPayload(failing, NEVER_MS)];
  failing.destroy(new Error('EIO'));
  expect(await Promise.all(readings)).toEqual([{ a: 1 }, {}]);
});

test('fields past the limit are dropped', async () => {
  const input = new PassThrough().end(
    JSON.stringify({ ...HEAD, tool_response: 'x'.repeat(MAX_PAYLOAD_BYTES), late: 1 }),
  );
  expect(await readPayload(input, NEVER_MS)).toEqual(HEAD);
});
