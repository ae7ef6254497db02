import * as z from 'zod/mini';
import { plural } from '../../core/units.ts';
import { userFolder } from '../../store/home.ts';
import type { ClientSetup, Converse, Diagnosis, IsOurs } from '../setup.ts';

const TRUST_STEP = 'start codex, type /hooks, and trust the mac-pressure hooks';
const LIST_ID = 2;

const hook = z.lazy(() => z.object({ command: z.nullish(z.string()), enabled: z.boolean(), trustStatus: z.string() }));
const replyToList = z.lazy(() => z.object({ id: z.literal(LIST_ID) }));
const listing = z.lazy(() => z.object({ result: z.object({ data: z.array(z.object({ hooks: z.array(hook) })) }) }));

/** Only Codex knows how it hashes a hook, so its app server is asked. */
async function listHooks(converse: Converse): Promise<z.infer<typeof hook>[] | undefined> {
  const quiet = ['analytics.enabled=false', 'features.plugins=false'].flatMap((setting) => ['-c', setting]);
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'mac-pressure', version: '1' } } },
    { method: 'initialized' },
    { id: LIST_ID, method: 'hooks/list', params: { cwds: [userFolder()] } },
  ];
  for await (const message of converse(['app-server', ...quiet], requests)) {
    if (replyToList.safeParse(message).success) return listing.safeParse(message).data?.result.data[0]?.hooks;
  }
}

async function checkTrust(converse: Converse, isOurs: IsOurs): Promise<Diagnosis> {
  const fail = (detail: string, mend: string): Diagnosis => ({ status: 'fail', detail, mend });
  const hooks = (await listHooks(converse))?.filter(({ command }) => isOurs(command ?? ''));
  if (!hooks) return { status: 'warn', detail: 'Codex did not say whether it trusts the hooks', mend: TRUST_STEP };
  if (hooks.length === 0) {
    return fail('Codex does not load the hooks', 'remove `hooks = false` under [features] in its config.toml');
  }
  const untrusted = hooks.filter(({ trustStatus }) => !/^(trusted|managed)$/.test(trustStatus));
  if (untrusted.length > 0) return fail(`Codex skips ${plural(untrusted.length, 'untrusted hook')}`, TRUST_STEP);
  const disabled = hooks.filter(({ enabled }) => !enabled);
  if (disabled.length === 0) return { status: 'ok', detail: 'Codex trusts the hooks' };
  return fail(`${plural(disabled.length, 'hook')} switched off`, 'start codex, type /hooks, and switch ours on');
}

export const setup: ClientSetup = {
  settingsFile: 'hooks.json',
  readsComments: false,
  readsByteOrderMark: false,
  // Its switch is in config.toml, and the check of trust finds it.
  findDisablingSetting: () => undefined,
  plugin: undefined,
  statusLine: undefined,
  trust: { step: TRUST_STEP, check: checkTrust },
};
