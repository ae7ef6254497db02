// The entry of dist/run-watcher.cjs. One such process lives beside every `run`, so it has a small bundle of its own.
import { watchRun } from '../../admission/run/watch-run.ts';

void watchRun(JSON.parse(process.env.MAC_PRESSURE_WATCH as string));
