// Only Codex knows how it hashes a hook, so its app server is asked.

import { createInterface } from 'node:readline';
import { execa } from 'execa';
import * as z from 'zod/mini';
import { plural, SECOND_MS } from '../../core/units.ts';
import { CODEX_TRUST_STEP } from '../../setup/advice.ts';
import { type Finding, fail, ok, warn } from '../../setup/doctor/finding.ts';
import { isOurCommand } from '../../setup/settings/hook-entries.ts';
import { tryParseJson } from '../../store/files.ts';
import { userFolder } from '../../store/home.ts';

const CHECK = 'codex.trust';
const TIMEOUT_MS = 20 * SECOND_MS;
const LIST_ID = 2;

const hook = z.object({ command: z.nullish(z.string()), enabled: z.boolean(), trustStatus: z.string() });
const listing = z.object({ result: z.object({ data: z.array(z.object({ hooks: z.array(hook) })) }) });

async function listHooks(): Promise<z.infer<typeof hook>[] | undefined> {
  const quiet = ['analytics.enabled=false', 'features.plugins=false'].flatMap((setting) => ['-c', setting]);
  const server = execa('codex', ['app-server', ...quiet], { timeout: TIMEOUT_MS, reject: false, stderr: 'ignore' });
  const send = (message: object): boolean => server.stdin.write(`${JSON.stringify(message)}\n`);
  try {
    send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'mac-pressure', version: '1' } } });
    send({ method: 'initialized' });
    send({ id: LIST_ID, method: 'hooks/list', params: { cwds: [userFolder()] } });
    for await (const line of createInterface({ input: server.stdout })) {
      const message = tryParseJson(line) as { id?: number } | undefined;
      if (message?.id === LIST_ID) return listing.safeParse(message).data?.result.data[0]?.hooks;
    }
  } finally {
    server.kill();
    await server;
  }
}

export async function checkCodexTrust(): Promise<Finding> {
  const hooks = (await listHooks())?.filter(({ command }) => isOurCommand(command ?? ''));
  if (!hooks) return warn(CHECK, 'Codex did not say whether it trusts the hooks', CODEX_TRUST_STEP);
  if (hooks.length === 0) {
    const mend = 'remove `hooks = false` under [features] in its config.toml';
    return fail(CHECK, 'Codex does not load the hooks', mend);
  }
  const untrusted = hooks.filter(({ trustStatus }) => !/^(trusted|managed)$/.test(trustStatus));
  if (untrusted.length > 0) {
    return fail(CHECK, `Codex skips ${plural(untrusted.length, 'untrusted hook')}`, CODEX_TRUST_STEP);
  }
  const disabled = hooks.filter(({ enabled }) => !enabled);
  if (disabled.length === 0) return ok(CHECK, 'Codex trusts the hooks');
  return fail(CHECK, `${plural(disabled.length, 'hook')} switched off`, 'start codex, type /hooks, and switch ours on');
}
