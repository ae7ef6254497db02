import { claude } from './claude/index.ts';
import type { Client } from './client.ts';
import { codex } from './codex/index.ts';
import { gemini } from './gemini/index.ts';

/** To add a client, write its folder and list it here. */
const SUPPORTED = [claude, codex, gemini];

export type ClientId = (typeof SUPPORTED)[number]['id'];

export const ALL_CLIENTS: Client<ClientId>[] = SUPPORTED;

export const CLIENT_IDS: ClientId[] = SUPPORTED.map(({ id }) => id);

export const CLIENTS = Object.fromEntries(SUPPORTED.map((one) => [one.id, one])) as Record<ClientId, Client<ClientId>>;

/** For an id from a snapshot or a verdict, which hold it as plain text. */
export const clientTitle = (id: string | undefined): string => SUPPORTED.find((one) => one.id === id)?.title ?? 'agent';
