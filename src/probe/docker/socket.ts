import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { readJson, tryList } from '../../store/files.ts';
import { userFolder } from '../../store/home.ts';

const configSchema = z.object({ currentContext: z.string() });
const contextSchema = z.object({ Name: z.string(), Endpoints: z.object({ docker: z.object({ Host: z.string() }) }) });

const socketOf = (url: string | undefined): string[] =>
  url?.startsWith('unix://') ? [url.slice('unix://'.length)] : [];

/** Contexts are filed under a hash of their name. Reading each one's name keeps the crypto library out of the monitor. */
function contextUrl(folder: string, name: string): string | undefined {
  const meta = join(folder, 'contexts/meta');
  const contexts = tryList(meta).map((hash) => readJson(join(meta, hash, 'meta.json'), contextSchema));
  return contexts.find((context) => context?.Name === name)?.Endpoints.docker.Host;
}

/** The engine's sockets that exist, in the order to try. An engine on another machine is not this machine's load. */
export function findDockerSockets(env: NodeJS.ProcessEnv, systemSocket = '/var/run/docker.sock'): string[] {
  if (env.DOCKER_HOST) return socketOf(env.DOCKER_HOST).filter((path) => existsSync(path));
  const home = userFolder(env);
  const folder = env.DOCKER_CONFIG || join(home, '.docker');
  const context = env.DOCKER_CONTEXT || readJson(join(folder, 'config.json'), configSchema)?.currentContext;
  const usual = ['.docker/run', '.docker/desktop', '.orbstack/run', '.colima/default', '.config/colima/default', '.rd'];
  const folders = [...usual.map((path) => join(home, path)), ...(env.XDG_RUNTIME_DIR ? [env.XDG_RUNTIME_DIR] : [])];
  return [
    ...(context ? socketOf(contextUrl(folder, context)) : []),
    ...folders.map((path) => join(path, 'docker.sock')),
    systemSocket,
  ].filter((path) => existsSync(path));
}
