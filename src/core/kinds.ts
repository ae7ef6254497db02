// The kinds of system and of process. Apart from snapshot.ts, so that a bundle that needs only these builds no schema.

export const SYSTEMS = ['darwin', 'linux'] as const;
export type Os = (typeof SYSTEMS)[number];

export const PROCESS_KINDS = [
  'agent',
  'host',
  'mcp',
  'test',
  'build',
  'search',
  'shell',
  'server',
  'browser',
  'editor',
  'terminal',
  'vm',
  'model',
  'app',
  'system',
  'other',
] as const;
export type ProcessKind = (typeof PROCESS_KINDS)[number];

/** An MCP or language server, which is of no use without its client. */
export const isClientsServer = ({ kind, servesClient }: { kind: ProcessKind; servesClient?: boolean }): boolean =>
  kind === 'mcp' || !!servesClient;

/** Work whose only product is an answer for its caller. Only such work can be disposable once that caller is gone. */
export const onlyAnswers = (kind: string | undefined): kind is 'test' | 'search' =>
  kind === 'test' || kind === 'search';

export const isRepeatableKind = (kind: ProcessKind): boolean => onlyAnswers(kind) || kind === 'build';
