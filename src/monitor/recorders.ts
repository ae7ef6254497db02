import { codeOf, messageOf } from '../core/errors.ts';
import type { Verdict } from '../core/verdict.ts';
import { historyFiles } from '../history/files.ts';
import { HistoryRecorder } from '../history/history-recorder.ts';
import type { Recorder } from '../history/recorder.ts';
import { TraceRecorder } from '../history/trace/trace-recorder.ts';
import { Notifier } from '../notify/notifier.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import { createLog } from './log.ts';
import { StatusRecorder } from './status-recorder.ts';

function recordersFor(home: Home, source: Verdict['source'], getConfig: () => Config): [string, Recorder][] {
  const store = historyFiles(home, source);
  const trace = new TraceRecorder(store.segments);
  return [
    ['notifications', new Notifier(home, source, getConfig)],
    ['status', new StatusRecorder(home)],
    ['rolling trace', trace],
    ['history', new HistoryRecorder(store, () => trace.segmentNumber)],
  ];
}

/** Everything that the monitor keeps or says for the person. It never throws: each sort of failure is logged once. */
export function createRecorders(home: Home, getConfig: () => Config): Recorder {
  let recorders: [string, Recorder][] | undefined;
  const log = createLog(home);
  const logged = new Set<string>();
  const forEach = (work: (recorder: Recorder) => void): void => {
    for (const [name, recorder] of recorders ?? []) {
      try {
        work(recorder);
      } catch (error) {
        const failure = `${name} ${codeOf(error)}`;
        if (!logged.has(failure)) log(`Could not record (${name}): ${messageOf(error)}. The light goes on.`);
        logged.add(failure);
      }
    }
  };
  return {
    onTick(tick) {
      recorders ??= recordersFor(home, tick.verdict.source, getConfig);
      forEach((recorder) => recorder.onTick(tick));
    },
    close() {
      forEach((recorder) => recorder.close());
      recorders = [];
    },
  };
}
