// Stands in for src/admission/job/job.ts: its jobs start no process, and end when they are told to.
import { processRow } from './builders.ts';

export const jobs = [];

export class Job {
  deeds = [];
  waits = [];
  memoryBytes = 5 * 2 ** 20;

  constructor(spec) {
    // Not enumerable, so that a failing test does not print the environment.
    Object.defineProperty(this, 'spec', { value: spec });
    this.ended = new Promise((resolve) => {
      this.end = (exit) => resolve(Object.assign(this, { exit }) && undefined);
    });
    jobs.push(this);
  }

  async endedWithin(ms) {
    this.waits.push(ms);
    await Promise.race([this.ended, new Promise((resolve) => setTimeout(resolve, ms))]);
    return this.exit;
  }

  look() {
    const tree = [processRow(10, { memoryBytes: this.memoryBytes })];
    return { group: tree, tree };
  }

  signalLeader = (name) => this.deeds.push(`leader ${name}`);
  signalGroup = (name) => this.deeds.push(`group ${name}`);
  pause = () => this.deeds.push('pause');
  resume = () => this.deeds.push('resume');
  stop = () => this.deeds.push('stop') && this.end({ code: 0 });
}
