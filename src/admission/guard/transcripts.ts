// What the guard learns from the clients' transcripts, which report things that no hook does.
import { closeSync, constants, fstatSync, openSync, readdirSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { HookCall } from '../../clients/hook-call.ts';
import { KiB } from '../../core/units.ts';
import type { SpawnLease } from '../lease.ts';

const TAIL_BYTES = 256 * KiB;

/** The folder of the workflow that last started a subagent. No payload names it. */
function latestWorkflow(subagents: string): string {
  try {
    const folders = readdirSync(join(subagents, 'workflows')).map((name) => join(subagents, 'workflows', name));
    return folders.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)[0] ?? subagents;
  } catch {
    return subagents;
  }
}

/** The file that grows while this subagent works. Codex names it in the payload; Claude Code names the parent's. */
export function subagentTranscript(
  { client, transcriptPath, agentId }: Pick<HookCall, 'client' | 'transcriptPath' | 'agentId'>,
  isWorkflow = false,
): string | undefined {
  if (client !== 'claude' || !transcriptPath?.endsWith('.jsonl')) return transcriptPath;
  const subagents = transcriptPath.replace(/\.jsonl$/, '/subagents');
  return `${isWorkflow ? latestWorkflow(subagents) : subagents}/agent-${agentId}.jsonl`;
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
