import type { Variables } from '../process/launch.ts';
import { claude } from './claude/index.ts';
import type { Client } from './client.ts';
import { codex } from './codex/index.ts';
import { gemini } from './gemini/index.ts';
import type { ClientPlace } from './sessions.ts';

/** To add a client, write its folder and list it here. */
const SUPPORTED = [claude, codex, gemini];

export type ClientId = (typeof SUPPORTED)[number]['id'];

export const ALL_CLIENTS: Client<ClientId>[] = SUPPORTED;

export const CLIENT_IDS: ClientId[] = SUPPORTED.map(({ id }) => id);

export const CLIENTS = Object.fromEntries(SUPPORTED.map((one) => [one.id, one])) as Record<ClientId, Client<ClientId>>;

/** For an id from a snapshot or a verdict, which hold it as plain text. */
export const findClient = (id: string | undefined): Client<ClientId> | undefined =>
  ALL_CLIENTS.find((one) => one.id === id);

export const clientTitle = (id: string | undefined): string => findClient(id)?.title ?? 'agent';

export const placeOf = (id: ClientId, variables: Variables = {}): ClientPlace => ({
  variables,
  folder: CLIENTS[id].folder(variables),
});

/** Whether the file is a client's own task output or log, which holds nobody's work. */
export const isClientOutput = (path: string): boolean =>
  SUPPORTED.some(({ sessions }) => sessions.outputPaths.some((pattern) => pattern.test(path)));
