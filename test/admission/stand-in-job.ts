// Stands in for src/admission/batch/job.ts: its jobs start no process, and end when they are told to.
import { processRow } from './builders.ts';

export const jobs = [];

export class Job {
  deeds = [];
  group = {};
  memoryBytes = 5 * 2 ** 20;

  constructor(spec) {
    // Not enumerable, so that a failing test does not print the environment.
    Object.defineProperty(this, 'spec', { value: spec });
    this.ended = new Promise((resolve) => {
      this.end = (exit) => resolve(Object.assign(this, { exit }) && undefined);
    });
    jobs.push(this);
  }

  look = () => [processRow(10, { memoryBytes: this.memoryBytes })];
  hasDeadline = async () => false;
  spared = () => [];
  pause = () => this.deeds.push('pause');
  resume = () => this.deeds.push('resume');
  stop = () => this.deeds.push('stop') && this.end({ code: 0 });
}
