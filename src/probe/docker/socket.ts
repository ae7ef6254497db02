import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { userHomeOf } from '../../sessions/folders.ts';
import { tryList, tryReadJson } from '../../store/files.ts';

const socketOf = (host: unknown): string[] =>
  typeof host === 'string' && host.startsWith('unix://') ? [host.slice('unix://'.length)] : [];

/** Contexts are filed under a hash of their name. Reading each one's name spares loading the crypto library. */
function contextHost(folder: string, name: unknown): unknown {
  const meta = join(folder, 'contexts/meta');
  return tryList(meta)
    .map(
      (hash) =>
        tryReadJson(join(meta, hash, 'meta.json')) as { Name?: string; Endpoints?: { docker?: { Host?: unknown } } },
    )
    .find((context) => context?.Name === name)?.Endpoints?.docker?.Host;
}

/** The engine's sockets that exist, in the order to try. An engine on another machine is not this machine's load. */
export function findDockerSockets(env: NodeJS.ProcessEnv, systemSocket = '/var/run/docker.sock'): string[] {
  if (env.DOCKER_HOST) return socketOf(env.DOCKER_HOST).filter((path) => existsSync(path));
  const home = userHomeOf({ HOME: env.HOME });
  const folder = env.DOCKER_CONFIG || join(home, '.docker');
  const context =
    env.DOCKER_CONTEXT || (tryReadJson(join(folder, 'config.json')) as { currentContext?: unknown })?.currentContext;
  const usual = ['.docker/run', '.docker/desktop', '.orbstack/run', '.colima/default', '.config/colima/default', '.rd'];
  const folders = [...usual.map((path) => join(home, path)), ...(env.XDG_RUNTIME_DIR ? [env.XDG_RUNTIME_DIR] : [])];
  return [
    ...(context ? socketOf(contextHost(folder, context)) : []),
    ...folders.map((path) => join(path, 'docker.sock')),
    systemSocket,
  ].filter((path) => existsSync(path));
}
