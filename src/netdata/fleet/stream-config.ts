import type { Fleet } from '../../store/config/fleet.ts';

/** Netdata insists on a key, and logs it. This one is no secret: the gate decides who may stream. */
const API_KEY = '6d616370-7265-4373-b572-652066656574';

/** Netdata's stream.conf. It streams through `tunnel.ts` and receives through `gate.ts`, so only on Unix sockets. */
export function streamConfig({ parent, listen }: Fleet, tunnelPath: string): string {
  const sending = parent
    ? ['enabled = yes', `destination = unix:${tunnelPath}`, `api key = ${API_KEY}`, 'reconnect delay seconds = 5']
    : ['enabled = no'];
  const receiving = [
    'enabled = yes',
    'default memory mode = ram',
    'health enabled by default = auto',
    'default postpone alarms on connect seconds = 0',
  ];
  return ['[stream]', ...sending, ...(listen ? [`[${API_KEY}]`, ...receiving] : []), ''].join('\n');
}
