import type { Home } from '../host/home.ts';
import { unknownVerdict } from '../host/read-verdict.ts';
import type { Fault } from '../model/alert.ts';
import { codeOf, messageOf } from '../model/errors.ts';
import type { Verdict } from '../model/verdict.ts';
import { type Log, onChange } from './log.ts';
import { Publisher } from './publisher.ts';

function summaryOf({ light, off, fault, reasons, culprits, engine }: Verdict): string {
  if (off) return 'OFF until mac-pressure on.';
  const causes = [...reasons.map(({ text }) => text), ...(fault ? [fault.cause] : [])];
  const judge = light === 'UNKNOWN' ? '' : ` (${engine === 'netdata' ? 'Netdata' : 'built-in engine'})`;
  const culprit = culprits[0] ? ` Culprit: ${culprits[0].text}` : '';
  return `${light}${judge}${causes.length > 0 ? `: ${causes.join('; ')}` : ''}${culprit}`;
}

/** Publishes verdicts and logs each change. It never throws, and says nothing after its last word. */
export class Announcer {
  private readonly publisher: Publisher;
  private readonly log: Log;
  private readonly logFailure: ReturnType<typeof onChange>;
  private last: Verdict | undefined;
  private isOver = false;

  constructor(home: Home, log: Log) {
    this.publisher = new Publisher(home);
    this.log = log;
    this.logFailure = onChange(log);
  }

  /** Returns the verdict with the publisher's fields. */
  announce(judged: Verdict): Verdict {
    const verdict = this.publisher.stamp(judged);
    if (this.isOver) return verdict;
    if (verdict.change !== this.last?.change) this.log(summaryOf(verdict));
    this.last = verdict;
    try {
      this.publisher.publish(verdict);
      this.logFailure(undefined);
    } catch (error) {
      this.logFailure(`The verdict cannot be written (${codeOf(error) ?? messageOf(error)}), so it will go UNKNOWN.`);
    }
    return verdict;
  }

  /** With a fault, the light turns UNKNOWN now and not when it expires. */
  close(fault?: Fault): void {
    const { last } = this;
    if (fault && last) {
      const { engine, source, light: lastLight } = last;
      this.announce({ ...unknownVerdict(fault, Date.now()), engine, source, lastLight });
    }
    this.isOver = true;
  }
}
