import { parseSize, SECOND_MS } from '../../core/units.ts';
import type { RunRequest } from './admit.ts';

const parseSeconds = (text: string): number | undefined => (/^\d+$/.test(text) ? Number(text) * SECOND_MS : undefined);

const OPTIONS = new Map<string, [Exclude<keyof RunRequest, 'argv'>, (text: string) => number | undefined]>([
  ['--memory', ['memoryBytes', parseSize]],
  ['--max-memory', ['maxMemoryBytes', parseSize]],
  ['--timeout', ['timeoutMs', parseSeconds]],
]);

/** `[--option value]… -- COMMAND…`. Any other spelling, and any mistake, is left to the full parser. */
export function parsePlainArguments([name = '', ...rest]: string[]): RunRequest | undefined {
  if (name === '--') return rest[0] ? { argv: rest } : undefined;
  const [field, parse] = OPTIONS.get(name) ?? [];
  const value = parse?.(rest[0] ?? '');
  const request = value === undefined ? undefined : parsePlainArguments(rest.slice(1));
  return field && request && { [field]: value, ...request };
}
