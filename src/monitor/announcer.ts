import type { Fault } from '../core/alert.ts';
import { codeOf, messageOf } from '../core/errors.ts';
import type { Verdict } from '../core/verdict.ts';
import type { Home } from '../store/home.ts';
import { START, unknownVerdict } from '../store/light/read-verdict.ts';
import { type Log, onChange } from './log.ts';
import { lightLineOf, Publisher } from './publisher.ts';
import { LastWord } from './unknown-on-death.ts';

const KILLED: Fault = { cause: 'the monitor was killed', mend: START };

function unknownAfter({ engine, source, light }: Verdict, fault: Fault, at: number): Verdict {
  return { ...unknownVerdict(fault, at), engine, source, lastLight: light };
}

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
  private readonly lastWord: LastWord;
  private readonly log: Log;
  private readonly logFailure: ReturnType<typeof onChange>;
  private last: Verdict | undefined;
  private isOver = false;

  constructor(home: Home, log: Log) {
    this.publisher = new Publisher(home);
    this.lastWord = new LastWord(home);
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
      this.publisher.publish(verdict, () => this.leaveLastWord(verdict));
      this.logFailure(undefined);
    } catch (error) {
      this.logFailure(`The verdict cannot be written (${codeOf(error) ?? messageOf(error)}), so it will go UNKNOWN.`);
    }
    return verdict;
  }

  /** With a fault, the light turns UNKNOWN now and not when it expires. */
  close(fault?: Fault): void {
    if (fault && this.last) this.announce(unknownAfter(this.last, fault, Date.now()));
    this.isOver = true;
    this.lastWord.withdraw();
  }

  private leaveLastWord(verdict: Verdict): void {
    const { at, change = 0, hostname } = verdict;
    const unknown = { ...unknownAfter(verdict, KILLED, at), change: change + 1, hostname };
    this.lastWord.leave(lightLineOf(unknown), JSON.stringify(unknown));
  }
}
