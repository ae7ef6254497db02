// Where a process of a living session gets its input, which tells a client's server from a job or an editor beside it.
import type { ProcessIo } from '../../process/types.ts';
import type { InputSource, TrackedProcess } from './tracked-process.ts';

/** `clients` are the processes of its session's client. `found` has the I/O of all of them, by PID. */
export function inputSourceOf(
  { process }: TrackedProcess,
  clients: TrackedProcess[],
  found: Map<number, ProcessIo> | undefined,
): InputSource {
  const io = found?.get(process.pid);
  if (!io) return 'unread';
  const { input, inputId, readsTerminal } = io;
  if (readsTerminal && clients.some((client) => client.process.terminal === process.terminal)) return 'terminal';
  const ofClients = clients.map((client) => found?.get(client.process.pid));
  // The other end of a socket cannot be told. No pipeline has one, so it is the client's, unless both inherited it.
  const isFromClient =
    input === 'socket'
      ? !inputId || ofClients.every((own) => own?.inputId !== inputId)
      : !!inputId && ofClients.some((own) => own?.pipeIds?.includes(inputId));
  return isFromClient ? 'client' : 'elsewhere';
}
