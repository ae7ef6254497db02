import { watchRun } from '../../admission/run/watcher.ts';

void watchRun(JSON.parse(process.env.MAC_PRESSURE_WATCH as string));
