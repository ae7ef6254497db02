// `uninstall --purge`: deletes our data from the home, and nothing that anyone else put there.
// Which files are ours is listed in store/layout.ts.

import { once } from 'node:events';
import { existsSync, lstatSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { connect } from 'node:net';
import { basename, dirname, join, relative, sep } from 'node:path';
import { codeOf, refusal } from '../core/errors.ts';
import { firstFew } from '../core/lists.ts';
import { printable, shellWord } from '../core/safe-text.ts';
import { lifeOf } from '../process/identity.ts';
import { DEFAULT_HOME_NAME, type Home, userFolder } from '../store/home.ts';
import { COMMON_NAMES, DATA, LAYOUT, SUPERVISION } from '../store/layout.ts';
import { lockHolder, pidHere } from '../store/lock.ts';
import { readStates } from '../supervise/state.ts';
import { socketArguments } from '../supervise/tmux.ts';
import { launcherFiles } from './launcher.ts';
import { type Survey, survey } from './our-files.ts';
import type { Plan } from './plan.ts';
import { removeIfEmpty } from './user-files.ts';

/** The Finder leaves one in any folder that was looked at. */
const FINDER_FILE = '.DS_Store';
/** Any of these shows that the folder is our home. A name such as `logs` could be anyone's. */
const PROOFS = [
  `${DATA.bin.path}/mac-pressure-hook`,
  DATA.verdict.path,
  DATA.monitorLock.path,
  SUPERVISION.supervisorLock.path,
];
const SHOWN_FILES = 10;

/** Why the home seems to serve others too, if it does. MAC_PRESSURE_HOME can name any folder. */
function whyShared(home: Home, folder: string): string | undefined {
  if (join(realpathSync(userFolder()), sep).startsWith(join(folder, sep))) return 'it holds your home folder';
  if (basename(folder) === DEFAULT_HOME_NAME) return undefined;
  const foreign = foreignPathsIn(home, folder, survey(folder, LAYOUT)).find((path) => dirname(path) === folder);
  return foreign && `it holds ${printable(basename(foreign))}, which is not ours`;
}

/** What is not ours. The launcher is left out, since it is gone by the time of the purge. */
function foreignPathsIn(home: Home, folder: string, { others }: Survey): string[] {
  const launcher = launcherFiles(home).map((path) => join(folder, relative(home.root, path)));
  const isLauncher = (path: string): boolean =>
    launcher.some((file) => dirname(file) === path) &&
    readdirSync(path).every((name) => launcher.includes(join(path, name)));
  return others.filter((path) => basename(path) !== FINDER_FILE && !isLauncher(path));
}

/** Only a socket that is missing, or that nobody listens on, shows that the supervisor's tmux has ended. */
async function hasSupervisedAgents(home: Home): Promise<boolean> {
  if ([...readStates(home).values()].some(({ instanceId }) => instanceId && lifeOf(instanceId) !== 'gone')) return true;
  const [flag, path = ''] = socketArguments(home);
  if (flag !== '-S' || !existsSync(path)) return false;
  const socket = connect(path);
  return once(socket, 'connect')
    .then(
      () => true,
      (error) => codeOf(error) !== 'ECONNREFUSED',
    )
    .finally(() => socket.destroy());
}

function assertUnused(home: Home): void {
  const locks = { monitor: home.monitorLock, supervisor: home.supervisorLock };
  for (const [user, lock] of Object.entries({ ...locks, batch: home.batchLock })) {
    const holder = lockHolder(lock);
    const pid = pidHere(holder) ?? '?';
    if (holder) throw refusal(`a ${user} still runs, PID ${pid}, so the data was kept. Stop it, then purge.`);
  }
}

function deleteAll({ files, folders }: Survey): void {
  for (const file of files) rmSync(file, { force: true });
  for (const folder of folders) {
    if (readdirSync(folder).join() === FINDER_FILE) rmSync(join(folder, FINDER_FILE));
    removeIfEmpty(folder);
  }
}

function keptNote(folder: string, paths: string[], why: string): string[] {
  const names = paths.map((path) => shellWord(printable(relative(folder, path))));
  return paths.length > 0 ? [`Kept in ${folder}, since ${why}: ${firstFew(names, SHOWN_FILES)}`] : [];
}

const supervisedNote = (home: Home): string =>
  'Kept supervise and logs/supervise, since supervised agents still run. ' +
  `Reach them with: tmux ${socketArguments(home).map(shellWord).join(' ')} attach. ` +
  'Or end them with mac-pressure supervise stop, and purge again.';

/** Throws when nothing shows that we ever used the folder. */
export async function planPurge(home: Home): Promise<Partial<Plan>> {
  if (!existsSync(home.root)) return {};
  const folder = realpathSync(home.root);
  const shared = whyShared(home, folder);
  const isOursByName = basename(folder) === DEFAULT_HOME_NAME || readdirSync(folder).length === 0;
  if (!isOursByName && !PROOFS.some((proof) => existsSync(join(folder, proof)))) {
    const doubt = shared ?? 'nothing in it shows that it is ours';
    throw refusal(`--purge will not touch ${folder}: ${doubt}. Nothing was changed. Run it without --purge.`);
  }

  // Whoever links the home to another place, such as their dotfiles, keeps their settings there.
  const whyKeepSettings =
    shared ?? (lstatSync(home.root).isSymbolicLink() ? `${home.root} is your link to it` : undefined);
  const findOurs = (isSupervising: boolean): Survey =>
    survey(folder, { ...DATA, ...(isSupervising ? {} : SUPERVISION), ...(whyKeepSettings ? {} : COMMON_NAMES) });
  const apply = async (): Promise<void> => {
    assertUnused(home);
    // The earlier steps have changed the folder, and may have removed it.
    if (existsSync(folder)) deleteAll(findOurs(await hasSupervisedAgents(home)));
    if (!existsSync(folder)) rmSync(home.root, { force: true });
  };

  const isSupervising = await hasSupervisedAgents(home);
  const details = findOurs(isSupervising).files;
  const summary = `delete our history and saved threads${whyKeepSettings ? '' : ', and your config and rules,'} from ${folder}`;
  const notes = [
    ...keptNote(folder, foreignPathsIn(home, folder, survey(folder, LAYOUT)), 'we did not make them'),
    ...keptNote(
      folder,
      whyKeepSettings ? survey(folder, COMMON_NAMES).files : [],
      `they may be yours (${whyKeepSettings})`,
    ),
    ...(isSupervising ? [supervisedNote(home)] : []),
  ];
  return { changes: [{ summary, details, apply }], notes };
}
