// What the guard learns from the clients' transcripts, which report things that no hook does.
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import type { HookCall } from '../../model/hook.ts';
import { KiB } from '../../model/units.ts';
import type { SpawnLease } from '../lease.ts';

const TAIL_BYTES = 256 * KiB;

/** The file that grows while this subagent works. Codex names it in the payload; Claude Code names the parent's. */
export function subagentTranscript(call: Pick<HookCall, 'client' | 'transcriptPath' | 'agentId'>): string | undefined {
  if (call.client !== 'claude') return call.transcriptPath;
  return call.transcriptPath?.replace(/\.jsonl$/, () => `/subagents/agent-${call.agentId}.jsonl`);
}

function readTail(path: string): string {
  // The path is outside text, and opening a pipe would wait for ever.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const { size } = fstatSync(fd);
    const tail = Buffer.alloc(Math.min(size, TAIL_BYTES));
    readSync(fd, tail, 0, tail.length, size - tail.length);
    return tail.toString('latin1');
  } finally {
    closeSync(fd);
  }
}

/** Whether the model already has a result for the tool call. For a spawn that never started, that is a denial. */
export function wasAnswered({ transcript, toolUseId }: Pick<SpawnLease, 'transcript' | 'toolUseId'>): boolean {
  if (!transcript || !toolUseId) return false;
  try {
    const id = JSON.stringify(toolUseId);
    return readTail(transcript)
      .split('\n')
      .some(
        (line) =>
          line.includes(`"tool_use_id":${id}`) ||
          (line.includes('"function_call_output"') && line.includes(`"call_id":${id}`)),
      );
  } catch {
    return false;
  }
}
