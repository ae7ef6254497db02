import * as z from 'zod/mini';
import type { ClientSetup } from '../setup.ts';

const withHooksOff = z.lazy(() => z.object({ hooksConfig: z.object({ enabled: z.literal(false) }) }));
const withSomeOff = z.lazy(() => z.object({ hooksConfig: z.object({ disabled: z.array(z.catch(z.string(), '')) }) }));

export const setup: ClientSetup = {
  settingsFile: 'settings.json',
  readsComments: true,
  readsByteOrderMark: false,
  findDisablingSetting(settings, isOurs) {
    if (withHooksOff.safeParse(settings).success) return 'hooksConfig.enabled';
    const disabled = withSomeOff.safeParse(settings).data?.hooksConfig.disabled;
    return disabled?.some(isOurs) ? 'our entries of hooksConfig.disabled' : undefined;
  },
  plugin: undefined,
  statusLine: undefined,
  trust: undefined,
};
