import { existsSync } from 'node:fs';
import { createIdleCloser } from './idle/step.ts';
import { tidyNotes } from './notes.ts';
import { logOomKills } from './oom-kills.ts';
import { OomScores } from './oom-scores.ts';
import { PauseStep } from './pause/pause-step.ts';
import { QueueStep } from './queue/queue-step.ts';
import type { Step, Surroundings } from './step.ts';
import { Sweep } from './sweep.ts';

/** To add a step, write its file and list it here. */
export const STEPS: ((surroundings: Surroundings) => Step)[] = [
  (surroundings) => new PauseStep(surroundings),
  ({ home }) => ({
    onTick: ({ snapshot }) => void (snapshot.processes && existsSync(home.notes) && tidyNotes(home, snapshot.at)),
  }),
  () => new OomScores(),
  logOomKills,
  createIdleCloser,
  (surroundings) => new QueueStep(surroundings),
  (surroundings) => new Sweep(surroundings),
];
