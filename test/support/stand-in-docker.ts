import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { GiB } from '../../src/core/units.ts';
import { tempFolder } from './sandbox.ts';

/**
 * A Docker engine on a Unix socket. Push `{ name, image?, memoryBytes?, restarts?, inspection?, state?, status? }` to `containers`;
 * set `fault` to a request handler to break it. `asked` lists the paths requested.
 */
export async function standInDocker(containers = [], socket = join(tempFolder(), 'docker.sock')) {
  const engine = {
    containers,
    socket,
    host: `unix://${socket}`,
    vmBytes: 8 * GiB,
    volumes: {},
    asked: [],
    fault: undefined,
  };
  const idOf = (container) => `c${engine.containers.indexOf(container)}`;
  function answer(path) {
    if (path === '/info') return { MemTotal: engine.vmBytes };
    if (path.startsWith('/volumes/')) return engine.volumes[path.slice('/volumes/'.length)];
    if (path === '/containers/json') {
      return engine.containers.map((container) => {
        const { name, image = 'alpine', state = 'running', status = 'Up 2 hours' } = container;
        return { Id: idOf(container), Names: [`/${name}`], Image: image, State: state, Status: status };
      });
    }
    const container = engine.containers.find((each) => !each.isGone && path.startsWith(`/containers/${idOf(each)}/`));
    if (!container) return undefined;
    if (path.endsWith('/json'))
      return {
        RestartCount: container.restarts ?? 0,
        ...container.inspection,
        Config: { Env: ['PASSWORD=hunter2'] },
      };
    return {
      memory_stats: { usage: (container.memoryBytes ?? 0) + 9, stats: { inactive_file: 9 } },
      cpu_stats: { cpu_usage: { total_usage: 2e9 } },
    };
  }
  const server = createServer((request, response) => {
    engine.asked.push(request.url);
    if (engine.fault) return engine.fault(request, response);
    const body = answer(request.url);
    response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? { message: 'No such container' }));
  });
  await once(server.listen(socket), 'listening');
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return Object.assign(engine, { stop });
}
