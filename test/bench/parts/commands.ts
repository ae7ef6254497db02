// The commands that a person or an agent waits for.
import { SECOND_MS } from '../../../src/core/units.ts';
import { writeMonthOfHistory } from '../../support/month-of-history.ts';
import { fillTable, startSessions } from '../lab/crowd.ts';
import { BIN, type Lab } from '../lab/lab.ts';
import { publishLight } from '../lab/publish.ts';
import { atMost, ofMs, type Row } from '../lab/row.ts';
import { timeAgainstNode } from '../lab/stopwatch.ts';

const SESSIONS = 20;

function benchCheck(lab: Lab, light: 'GREEN' | 'RED'): Row {
  const box = lab.box(light);
  const { nodeMs, timings } = timeAgainstNode(box, () => {
    publishLight(box.home, light);
    return [{ argv: [BIN], exitCode: light === 'RED' ? 2 : 0 }];
  });
  const [{ ms }] = timings;
  return atMost(`the check on ${light}, over node -e 0`, ms / nodeMs, 1.5, 'x', ofMs(ms, nodeMs));
}

function benchReport(lab: Lab): Row {
  const box = lab.box('report');
  writeMonthOfHistory(box.home);
  const { nodeMs, timings } = timeAgainstNode(box, () => [{ argv: [BIN, 'report', '--since', '30d'] }]);
  const [{ ms }] = timings;
  return atMost('report on 30 days', ms / SECOND_MS, 1, ' s', `${(ms / nodeMs).toFixed(1)}x node -e 0`);
}

async function benchSessions(lab: Lab): Promise<Row> {
  startSessions(lab, SESSIONS);
  const count = await fillTable(lab, 500);
  const { nodeMs, timings } = timeAgainstNode(lab.box('sessions'), () => [{ argv: [BIN, 'sessions'] }]);
  const [{ ms, output }] = timings;
  const listed = new Set(output.match(/project-\d+/g)).size;
  if (listed !== SESSIONS) throw new Error(`sessions listed ${listed} of ${SESSIONS}`);
  const measure = `sessions: ${SESSIONS} among ${count} processes, over node -e 0`;
  return atMost(measure, ms / nodeMs, 8, 'x', ofMs(ms, nodeMs));
}

export async function benchCommands(lab: Lab): Promise<Row[]> {
  return [benchCheck(lab, 'GREEN'), benchCheck(lab, 'RED'), benchReport(lab), await benchSessions(lab)];
}
