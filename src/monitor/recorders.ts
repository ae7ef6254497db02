import { codeOf, messageOf } from '../core/errors.ts';
import type { Verdict } from '../core/verdict.ts';
import { historyFiles } from '../history/files.ts';
import { HistoryRecorder } from '../history/history-recorder.ts';
import type { Recorder } from '../history/recorder.ts';
import { TraceRecorder } from '../history/trace/trace-recorder.ts';
import { Notifier } from '../notify/notifier.ts';
import type { Config } from '../store/config/schema.ts';
import type { Home } from '../store/home.ts';
import type { Log } from './log.ts';
import { StatusRecorder } from './status-recorder.ts';

/** Everything that the monitor keeps or says for the person. It never throws: each sort of failure is logged once. */
export function createRecorders(home: Home, source: Verdict['source'], getConfig: () => Config, log: Log): Recorder {
  const files = historyFiles(home, source);
  const trace = new TraceRecorder(files.segments);
  let recorders: Record<string, Recorder> = {
    notifications: new Notifier(home, source, getConfig, log),
    status: new StatusRecorder(home),
    'rolling trace': trace,
    history: new HistoryRecorder(files, () => trace.segmentNumber),
  };
  const logged = new Set<string>();
  const tryEach = (work: (recorder: Recorder) => void): void => {
    for (const [name, recorder] of Object.entries(recorders)) {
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
    onTick: (tick) => tryEach((recorder) => recorder.onTick(tick)),
    close() {
      tryEach((recorder) => recorder.close());
      recorders = {};
    },
  };
}
