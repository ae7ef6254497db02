// Every path of the home, and which files there we make. The home may be any folder and hold anyone's files, so
// `uninstall --purge` deletes only what fits a pattern here.

/**
 * A path with a regular expression for each name in it. `**` is all that lies below, links included, and `<client>` is
 * any client's id.
 */
type Pattern = string;

export interface Entry {
  /** Below the home. */
  path: string;
  /** The files there that we make. */
  ours: Pattern[];
}

const literal = (path: string): Pattern => path.replaceAll('.', '[.]');

const file = (path: string, suffix = ''): Entry => ({ path, ours: [literal(path) + suffix] });
const log = (path: string): Entry => file(path, '([.]1)?');
/** A lock is a folder with one file, named for its holder. */
const lock = (path: string): Entry => file(path, '([.]\\w{6})?/\\w+-\\w+-[0-9]+-[0-9]+');
const folder = (path: string, ...inside: Pattern[]): Entry => ({
  path,
  ours: inside.map((pattern) => `${literal(path)}/${pattern}`),
});

/** `NUMBER-FROM[-kept].v1.jsonl.gz` */
export const SEGMENT_NAME: Pattern = '([0-9]+)-([0-9]+)(-kept)?[.]v1[.]jsonl[.]gz';
/** `PID_THREAD_AT.txt` */
export const NOTE_NAME: Pattern = '([0-9]+)_([0-9a-z]*)_([0-9]+)[.]txt';
/** Each batch file has a folder, with its progress and its jobs' logs. */
export const BATCH_NAMES = { folder: '[0-9a-f]{12}', progress: 'done.jsonl', log: '[0-9]+[.]log([.][0-9]+)?' };

export const wholeName = (pattern: Pattern): RegExp => new RegExp(`^${pattern}$`);

export const HISTORY_NAMES = {
  tallies: 'tallies.jsonl',
  episodes: 'episodes.jsonl',
  current: 'current.json',
  segments: 'trace',
};

const HISTORY_FILES = [
  `(${literal(HISTORY_NAMES.tallies)}|${literal(HISTORY_NAMES.episodes)})([.]1)?`,
  literal(HISTORY_NAMES.current),
  `${HISTORY_NAMES.segments}/${SEGMENT_NAME}`,
];

/** `PROJECT.CLIENT.SESSION.json` */
export const THREAD_NAME: Pattern = '[0-9a-z]{1,7}[.]<client>[.][\\w~-]*[.]json';

/** In a folder that serves others too, files of these names could be anyone's. */
export const COMMON_NAMES = {
  config: file('config.yaml'),
  /** The user's rule files. */
  rules: folder('health.d', '.+[.]conf'),
  /** Exists after `mac-pressure off`. */
  off: file('off'),
  /** Exists after `mac-pressure protect on`. */
  protectOn: file('protect'),
  /** Keys the hashes that stand for command lines. */
  salt: file('salt'),
};

/** What we keep, under names that are ours alone. */
export const DATA = {
  /** Holds no secret, so that a container can mount it. */
  published: folder('published'),
  verdict: file('published/verdict.json', '([.]draft)?'),
  leftovers: file('published/leftovers.json'),
  /** One line for the shell hook: `LIGHT AT_SECONDS EXPIRES_SECONDS CHANGE`. */
  light: file('published/light', '([.]draft)?'),
  silences: file('silences.json'),

  /** The launcher and its links, which `uninstall` removes with or without `--purge`. */
  bin: folder('bin'),
  links: folder('links'),
  receipts: folder('receipts', '(settings|rules|netdata|monitor|supervisor)[.]json'),
  services: folder('services', '(monitor|supervisor)[.](json|keeper)'),
  netdataLogin: file('services/netdata-login.json'),

  logs: folder('logs', '(monitor|supervisor)-output[.]log([.]1)?'),
  monitorLog: log('logs/monitor.log'),
  crashLog: log('logs/crashes.jsonl'),
  history: folder('history', ...HISTORY_FILES),
  /** The history of what `start --trace` played. */
  playedHistory: folder('history/played', ...HISTORY_FILES),
  eventLog: log('history/events.jsonl'),
  sessionLog: log('history/sessions.jsonl'),
  threads: folder('threads', THREAD_NAME),
  /** An empty file for each thread that waits, where the shell hook can see it. */
  handovers: folder('threads/handover', THREAD_NAME),
  batches: folder('batches', `${BATCH_NAMES.folder}/(${literal(BATCH_NAMES.progress)}|${BATCH_NAMES.log})`),

  /** Working files, each of which can be lost without harm. The last two patterns are caches that version 0.1 made. */
  state: folder('state', '(verdict[.]json|light)[.]spare[12]', 'policy[.]json', 'compiled/(sessions|hook-[\\w-]*)'),
  monitorLock: lock('state/monitor.lock'),
  /** Slopes, groups and culprit ids, so that a restart need not warm up. */
  monitorState: file('state/monitor.json'),
  raisedAlerts: file('state/raised.json'),
  /** Which session started which process. */
  owners: file('state/owners.json'),
  status: file('state/status.json'),
  /** Touched while `watch` runs. */
  watched: file('state/watched'),
  /** The notifier picks among these four by the verdict's `source`. */
  liveNotifications: file('state/notified-live.json'),
  traceNotifications: file('state/notified-trace.json'),
  liveDeathTold: file('state/death-told-live'),
  traceDeathTold: file('state/death-told-trace'),
  /** The settings and rules that were last in force, as they were typed. */
  lastGoodConfig: file('state/last-good/config.yaml'),
  lastGoodRules: file('state/last-good/health.d', '([.]draft)?/.+'),
  netdataRecord: file('state/netdata.json'),
  netdataInstance: folder('state/netdata', '**'),
  fleet: file('state/fleet.json'),
  leases: file('state/leases.json'),
  leasesLock: lock('state/leases.lock'),
  peaks: file('state/peaks.json'),
  /** Exists while a subagent holds a lease, so that the shell hook can see that. */
  spawnMarker: file('state/spawns'),
  /** Exists while an agent's command has a lease. It is alone in its folder, which the monitor watches. */
  commandMarker: file('state/queue/commands'),
  spawnBacklog: folder('state/spawn-backlog', '[0-9]+-[\\w-]+[.]json'),
  /** Copies of a config that leaves that feature off, for the shell hook to compare with. */
  continuityOff: file('state/continuity-off'),
  heavyCommandsOff: file('state/heavy-commands-off'),
  /** What each session has been told. */
  listeners: folder('state/listeners', '<client>-[\\w-]+/(quiet|(before[.])?s[0-9a-z_]+([.][A-Z]+[.]\\w+)?)'),
  /** What protect has to tell each session. */
  notes: folder('state/notes', `${NOTE_NAME}([.]s[0-9a-z_]+)?`),
  /** The processes that protect has paused, which the next monitor resumes if this one and its keeper are killed. */
  pausedProcesses: file('state/paused.json'),
  barsLock: lock('state/bars.lock'),
  batchLock: lock('state/batch.lock'),
  pickUpLock: lock('state/pick-up.lock'),
  servicesLock: lock('state/services.lock'),
  silencesLock: lock('state/silences.lock'),
};

/** In each unit's folder. `paused` also lies in `supervise` itself, for all units. */
export const UNIT_FILES = ['heartbeat', 'holder', 'last-start', 'paused', 'resumed', 'spared', 'prompt.txt'] as const;

/** What a supervised agent needs while it runs. Its inbox is ours, but no message in it. */
export const SUPERVISION = {
  supervise: folder('supervise', 'paused'),
  supervisorLock: lock('supervise/lock'),
  supervisorState: file('supervise/state.json'),
  tmuxSocket: file('supervise/tmux.sock', '([.]lock)?'),
  units: folder(
    'supervise/units',
    `.+/(${UNIT_FILES.map(literal).join('|')}|heartbeat[.]indirect)`,
    '.+/launch/**',
    '.+/inbox/',
  ),
  unitLogs: folder('logs/supervise', '.+/[0-9-]+T[0-9.-]+Z[.]log'),
};

export const LAYOUT = { ...COMMON_NAMES, ...DATA, ...SUPERVISION };

export const forClients = (pattern: Pattern, clients: readonly string[]): Pattern =>
  pattern.replace('<client>', `(${clients.join('|')})`);
