import { join } from 'node:path';
import { safeName } from '../core/safe-text.ts';
import { MiB } from '../core/units.ts';
import { fileName, type Launch } from '../process/launch.ts';
import { readSmallFile, tryParseJson } from '../store/files.ts';
import { clientFolder, userHomeOf } from './folders.ts';
import type { Session } from './ownership/member.ts';

export type McpScope = 'user' | 'local' | 'project';

export interface ConfiguredServer {
  name: string;
  scope: McpScope;
  /** Its command and arguments. They can hold secrets. */
  words: string[];
}

type Table = Record<string, unknown>;

const CONFIG_LIMIT_BYTES = 32 * MiB;

const tableAt = (value: unknown, key: string): Table => {
  const inner = (value as Table | null | undefined)?.[key];
  return typeof inner === 'object' && inner !== null ? (inner as Table) : {};
};

function serversIn(table: Table, scope: McpScope): ConfiguredServer[] {
  return Object.keys(table).flatMap((name) => {
    const { command, args } = tableAt(table, name);
    if (typeof command !== 'string') return [];
    return { name: safeName(name), scope, words: [command, ...(Array.isArray(args) ? args.map(String) : [])] };
  });
}

async function parseConfig(path: string): Promise<unknown> {
  const text = readSmallFile(path, CONFIG_LIMIT_BYTES)?.replace(/^\uFEFF/, '');
  if (text === undefined) return undefined;
  try {
    if (path.endsWith('.toml')) return (await import('smol-toml')).parse(text);
    return tryParseJson(text) ?? (await import('jsonc-parser')).parse(text);
  } catch {
    return undefined;
  }
}

/** Reads the clients' MCP settings, each file once. */
export class McpSettings {
  private readonly files = new Map<string, Promise<unknown>>();

  /** The narrowest scope first, as the clients rank them. */
  async serversOf({ client, variables }: Session, cwd: string | undefined): Promise<ConfiguredServer[]> {
    const inProject = (file: string): Promise<unknown> | undefined =>
      cwd && cwd !== userHomeOf(variables) ? this.read(join(cwd, file)) : undefined;
    if (client === 'claude') {
      const user = await this.read(join(variables?.CLAUDE_CONFIG_DIR ?? userHomeOf(variables), '.claude.json'));
      return [
        ...serversIn(tableAt(tableAt(tableAt(user, 'projects'), cwd ?? ''), 'mcpServers'), 'local'),
        ...serversIn(tableAt(await inProject('.mcp.json'), 'mcpServers'), 'project'),
        ...serversIn(tableAt(user, 'mcpServers'), 'user'),
      ];
    }
    const [file, key] = client === 'codex' ? ['config.toml', 'mcp_servers'] : ['settings.json', 'mcpServers'];
    return [
      ...serversIn(tableAt(await inProject(`.${client}/${file}`), key), 'project'),
      ...serversIn(tableAt(await this.read(join(clientFolder(client, variables), file)), key), 'user'),
    ];
  }

  private read(path: string): Promise<unknown> {
    const parsed = this.files.get(path) ?? parseConfig(path);
    this.files.set(path, parsed);
    return parsed;
  }
}

/** Runners put their own words first and drop switches, as `npx -y X` becomes `npm exec X`, so those do not count. */
function matchStrength({ words: [command = '', ...args] }: ConfiguredServer, { argv }: Launch): number {
  const line = ` ${argv.join(' ')} `;
  const telling = args.filter((word) => !word.startsWith('-') && !word.includes('${'));
  const hasCommand = argv.slice(0, 2).some((word) => fileName(word) === fileName(command));
  if (!telling.every((word) => line.includes(` ${word} `))) return 0;
  return 2 * telling.length + (hasCommand ? 1 : 0);
}

/** The setting that started this process: the one that says most about it. */
export function matchServer(servers: ConfiguredServer[], launch: Launch): ConfiguredServer | undefined {
  const strengths = servers.map((server) => matchStrength(server, launch));
  const best = Math.max(0, ...strengths);
  return best > 0 ? servers[strengths.indexOf(best)] : undefined;
}
