// Finds the sessions' MCP servers, and names each after the setting that started it.

import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import * as z from 'zod/mini';
import { CLIENTS, placeOf } from '../clients/index.ts';
import type { McpTable } from '../clients/sessions.ts';
import { lenient } from '../core/lenient.ts';
import { groupBy, largest } from '../core/lists.ts';
import { safeName } from '../core/safe-text.ts';
import type { ProcessReading } from '../core/snapshot.ts';
import { MiB } from '../core/units.ts';
import { fileName, type Launch } from '../process/launch.ts';
import { memoryOf } from '../process/tree.ts';
import { tryParseJson, tryReadText } from '../store/files.ts';
import { userFolder } from '../store/home.ts';
import { isMapping } from '../store/yaml/document.ts';
import type { SessionTree } from './members.ts';
import type { ScannedSession } from './scanned-session.ts';

export interface McpServer {
  /** Of its top process. */
  pid: number;
  /** Its name in the client's settings, else its process's. */
  name: string;
  /** Configured for the user, so that every session starts a copy. */
  isGlobal: boolean;
  memoryBytes: number;
}

const SETTINGS_LIMIT_BYTES = 32 * MiB;

/** These can hold secrets. A server that has a URL instead is no process here. */
const commandSchema = z.object({ command: z.string(), args: lenient(z.array(z.unknown())) });

type Setting = z.infer<typeof commandSchema> & { name: string; scope: McpTable['scope'] };

function parseFile(path: string): unknown {
  const text = tryReadText(path, SETTINGS_LIMIT_BYTES)?.replace(/^\uFEFF/, '');
  if (text === undefined) return undefined;
  try {
    if (path.endsWith('.toml')) return parseToml(text);
    return tryParseJson(text) ?? parseJsonc(text);
  } catch {
    return undefined;
  }
}

function settingsIn(file: unknown, { keys, scope }: McpTable): Setting[] {
  const table = keys.reduce((outer, key) => (isMapping(outer) ? outer[key] : undefined), file);
  return Object.entries(isMapping(table) ? table : {}).flatMap(([name, entry]) => {
    const command = commandSchema.safeParse(entry).data;
    return command ? { ...command, name: safeName(name), scope } : [];
  });
}

/** `files` holds those already read, since sessions share the user's, which can be large. */
function settingsOf({ client, variables = {}, cwd }: ScannedSession, files: Map<string, unknown>): Setting[] {
  const tables = CLIENTS[client].sessions.mcp?.tables(placeOf(client, variables), cwd ?? '') ?? [];
  // In the user's own folder, a project's file would be the user's file.
  const isInProject = !!cwd && cwd !== userFolder(variables);
  const settings: Setting[] = [];
  for (const table of tables.filter(({ scope }) => scope !== 'project' || isInProject)) {
    if (!files.has(table.file)) files.set(table.file, parseFile(table.file));
    settings.push(...settingsIn(files.get(table.file), table));
  }
  return settings;
}

/** Runners put their own words first and drop switches, as `npx -y X` becomes `npm exec X`, so those do not count. */
function matchStrength({ command, args = [] }: Setting, { argv }: Launch): number {
  const line = ` ${argv.join(' ')} `;
  const telling = args.map(String).filter((word) => !word.startsWith('-') && !word.includes('${'));
  const hasCommand = argv.slice(0, 2).some((word) => fileName(word) === fileName(command));
  if (!telling.every((word) => line.includes(` ${word} `))) return 0;
  return 2 * telling.length + (hasCommand ? 1 : 0);
}

/** The setting that started this process: the one that says most about it. */
function matchSetting(settings: Setting[], launch: Launch): Setting | undefined {
  const best = largest(settings, (setting) => matchStrength(setting, launch));
  return best && matchStrength(best, launch) > 0 ? best : undefined;
}

/** The top process of each server, and a client's unknown children: one that has just started is not yet of kind `mcp`. */
export function mcpCandidates(processes: ProcessReading[]): ProcessReading[] {
  const byPid = new Map(processes.map((one) => [one.pid, one]));
  const starterKind = (ppid: number): string | undefined => {
    const parent = byPid.get(ppid);
    return parent?.kind === 'shell' && byPid.get(parent.ppid)?.kind === 'mcp' ? 'mcp' : parent?.kind;
  };
  return processes.filter(({ kind, owner, ppid, zombie }) => {
    if (!owner || zombie) return false;
    return kind === 'mcp' ? starterKind(ppid) !== 'mcp' : kind === 'other' && starterKind(ppid) === 'agent';
  });
}

/** By the PID of their session. */
export async function findMcpServers(
  sessions: ScannedSession[],
  candidates: ProcessReading[],
  treeOf: (root: ProcessReading) => SessionTree,
  readLaunches: (processes: ProcessReading[]) => Promise<Map<number, Launch>>,
): Promise<Map<number, McpServer[]>> {
  const files = new Map<string, unknown>();
  const byOwner = groupBy(candidates, ({ owner }) => owner);
  const starters = sessions.map((session) => {
    const own = byOwner.get(session.pid) ?? [];
    return { pid: session.pid, own, settings: own.length > 0 ? settingsOf(session, files) : [] };
  });
  const launches = await readLaunches(starters.flatMap(({ own, settings }) => (settings.length > 0 ? own : [])));

  function serverAt(top: ProcessReading, settings: Setting[]): McpServer | [] {
    const launch = launches.get(top.pid);
    const setting = launch && matchSetting(settings, launch);
    if (!setting && top.kind !== 'mcp') return [];
    const name = safeName(setting?.name ?? top.tool ?? top.name, 64);
    return { pid: top.pid, name, isGlobal: setting?.scope === 'user', memoryBytes: memoryOf(treeOf(top).whole) };
  }

  return new Map(starters.map(({ pid, own, settings }) => [pid, own.flatMap((top) => serverAt(top, settings))]));
}
