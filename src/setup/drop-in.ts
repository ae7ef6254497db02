// Puts our plugin and rules into a Netdata that the user already runs.

import { existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import * as z from 'zod/mini';
import { badInput, messageOf, refusal, succeeds } from '../core/errors.ts';
import { shellWord } from '../core/safe-text.ts';
import { API_TIMEOUT_MS, LOGIN_REFUSED } from '../netdata/api.ts';
import {
  addressOf,
  parseTarget,
  savedLogin,
  saveLogin,
  type Target,
  withSavedLogin,
} from '../netdata/existing/target.ts';
import { stampedRules } from '../netdata/stamp.ts';
import { ownUid } from '../process/facts.ts';
import { loadOverShipped } from '../rules/parser/load.ts';
import type { Rule } from '../rules/parser/rule.ts';
import { tryReadText, writeWithMode } from '../store/files.ts';
import type { Home } from '../store/home.ts';
import { request } from '../store/http.ts';
import { linkPath } from './launcher.ts';
import type { Change, Plan } from './plan.ts';
import { receiptOf } from './receipts.ts';
import { assertWritable, notOurs, removeIfEmpty } from './user-files.ts';

const dropInSchema = z.object({
  address: z.string(),
  pluginFolder: z.string(),
  rulesFolder: z.string(),
  madeFolders: z.array(z.string()),
});

type DropIn = z.infer<typeof dropInSchema>;

interface DropInFile {
  path: string;
  content: string;
  mode: number;
}

/** A file of our name without this is someone else's. */
const SIGNATURE = 'Written by mac-pressure install';

const receipt = receiptOf('netdata', dropInSchema);

export const installedDropIn = receipt.read;

/** A receipt of version 0.1 may have a login in its address. */
export function installedTarget(home: Home): Target | undefined {
  const dropIn = installedDropIn(home);
  return dropIn && parseTarget(dropIn.address);
}

async function fetchConfiguration(target: Target): Promise<string> {
  try {
    const response = await request(addressOf(target), '/netdata.conf', AbortSignal.timeout(API_TIMEOUT_MS));
    const configuration = await text(response);
    if (response.statusCode === 401) throw new Error(LOGIN_REFUSED);
    return configuration;
  } catch (error) {
    throw badInput(`no Netdata answers at ${target.url}: ${messageOf(error)}`);
  }
}

/** Netdata serves its settings, with those that are at their default as comments. Version 2 has brackets in others. */
async function askForFolders(target: Target): Promise<DropIn> {
  const address = target.url;
  const section = /^\[directories\]((?:\n(?!\[).*)*)/m.exec(await fetchConfiguration(target))?.[1] ?? '';
  const folder = (key: string): string | undefined => new RegExp(`^[#\\s]*${key} = (.+)$`, 'm').exec(section)?.[1];
  const [lib, rulesFolder] = [folder('lib'), folder('health config')];
  // The first is the stock folder, which an upgrade of Netdata replaces.
  const pluginFolder = folder('plugins')
    ?.match(/\/[^"\s]+/g)
    ?.at(-1);
  if (!lib || !rulesFolder || !pluginFolder) throw badInput(`${address}/netdata.conf does not name Netdata's folders`);
  if (statSync(lib, { throwIfNoEntry: false })?.uid !== ownUid()) {
    throw refusal(`the Netdata at ${address} does not run as you on this machine. Leave out --netdata.`);
  }
  return {
    address,
    pluginFolder,
    rulesFolder,
    madeFolders: [pluginFolder, rulesFolder].filter((at) => !existsSync(at)),
  };
}

/** What makes that Netdata collect our charts and evaluate these rules. It gives a plugin neither our PATH nor HOME. */
export function dropInFiles(home: Home, { pluginFolder, rulesFolder }: DropIn, rules: Rule[]): DropInFile[] {
  const note = `# ${SIGNATURE}, which also rewrites it.`;
  const node = shellWord(linkPath(home, 'node'));
  const plugin = [
    '#!/bin/sh',
    note,
    `export MAC_PRESSURE_HOME=${shellWord(home.root)}`,
    `[ -x ${node} ] && export MAC_PRESSURE_NODE=${node}`,
    `exec /bin/sh ${shellWord(join(linkPath(home, 'installation'), 'netdata/mac_pressure.plugin'))}`,
    '',
  ];
  return [
    { path: join(pluginFolder, 'mac_pressure.plugin'), content: plugin.join('\n'), mode: 0o755 },
    { path: join(rulesFolder, 'mac_pressure.conf'), content: `${note}\n\n${stampedRules(rules, 'os')}`, mode: 0o644 },
  ];
}

/** The files that are missing there, or no longer say what our rules do. */
export const outdatedFiles = (home: Home, dropIn: DropIn): DropInFile[] =>
  dropInFiles(home, dropIn, loadOverShipped(home.rules)).filter(({ path, content }) => tryReadText(path) !== content);

const isForeign = (path: string): boolean => tryReadText(path)?.includes(SIGNATURE) === false;

/** After a bar has moved. Returns what the person should know of it. */
export function refreshDropInRules(home: Home): string[] {
  const dropIn = installedDropIn(home);
  const file = dropIn && outdatedFiles(home, dropIn).find(({ path }) => path.endsWith('.conf'));
  if (!file) return [];
  const { path, content, mode } = file;
  const rewrite = (): void => {
    assertWritable(path);
    writeWithMode(path, content, mode);
  };
  const isWritten = existsSync(path) && !isForeign(path) && succeeds(rewrite);
  const step = isWritten ? 'restart it' : 'run mac-pressure install and restart it';
  return [`Your Netdata has the bar once you ${step}. Until then the built-in engine judges our rules alone.`];
}

export function planDropInRemoval(home: Home): Change[] {
  const dropIn = installedDropIn(home);
  if (!dropIn) return [];
  const ours = dropInFiles(home, dropIn, []).filter(({ path }) => !isForeign(path));
  const paths = [...ours.map(({ path }) => path), ...[home.netdataLogin].filter(existsSync)];
  const apply = (): void => {
    for (const path of paths) rmSync(path, { force: true });
    for (const folder of [...dropIn.madeFolders, dirname(home.netdataLogin)]) removeIfEmpty(folder);
    receipt.remove(home);
  };
  return [{ summary: `remove ${paths.join(' and ') || 'our record of that Netdata'}`, apply }];
}

/** The login is kept in a file of its own. Writing the receipt anew drops one that version 0.1 put there. */
function planLogin(home: Home, target: Target, dropIn: DropIn): Change[] {
  if (!target.login || (target.login === savedLogin(home, target.url) && !installedTarget(home)?.login)) return [];
  const apply = (): void => {
    saveLogin(home, target);
    receipt.write(home, dropIn);
  };
  return [{ summary: `keep the login for ${target.url} in ${home.netdataLogin}`, apply }];
}

/** `hasNewLogin`: a monitor that runs has to start again. */
export async function planDropIn(home: Home, given: Target): Promise<Plan & { hasNewLogin: boolean }> {
  const [earlier, before] = [installedDropIn(home), installedTarget(home)];
  if (before && before.url !== given.url) {
    throw refusal(`our files are in the Netdata at ${before.url}. Run mac-pressure uninstall first.`);
  }
  const target = withSavedLogin(home, { url: given.url, login: given.login ?? before?.login });
  const dropIn = earlier ? { ...earlier, address: target.url } : await askForFolders(target);
  const login = planLogin(home, target, dropIn);
  const changes = outdatedFiles(home, dropIn).map(({ path, content, mode }): Change => {
    if (isForeign(path)) throw notOurs(path);
    assertWritable(path);
    const apply = (): void => {
      receipt.write(home, dropIn);
      mkdirSync(dirname(path), { recursive: true });
      writeWithMode(path, content, mode);
    };
    return { summary: `write ${path}`, apply };
  });
  const notes = changes.length > 0 ? ['Restart your Netdata, so that it loads our plugin and rules.'] : [];
  return { changes: [...login, ...changes], notes, hasNewLogin: login.length > 0 };
}
