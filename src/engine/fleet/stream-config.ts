import { type Fleet, formatEndpoint } from '../../model/config/fleet.ts';

/** Netdata's stream.conf. Children arrive through `gate.ts`, and so on the Unix socket. */
export function streamConfig({ key, parent, listen }: Fleet): string {
  const apiKey = key?.toLowerCase();
  const sending = parent
    ? ['enabled = yes', `destination = ${formatEndpoint(parent)}`, `api key = ${apiKey}`, 'reconnect delay seconds = 5']
    : ['enabled = no'];
  const receiving = [
    'enabled = yes',
    'default memory mode = ram',
    'health enabled by default = auto',
    'default postpone alarms on connect seconds = 0',
  ];
  return ['[stream]', ...sending, ...(listen ? [`[${apiKey}]`, ...receiving] : []), ''].join('\n');
}
