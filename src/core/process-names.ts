import { firstFew, groupBy } from './lists.ts';
import { quoteName } from './safe-text.ts';

/** Of one name, where forty workers must not fill the screen. */
export const SHOWN_PIDS = 8;

/** Such as `node 11 12, curl 13`. Of each name's PIDs, those beyond `shown` are only counted. */
export const namesOf = (processes: { name: string; pid: number }[], shown = Number.POSITIVE_INFINITY): string =>
  Array.from(
    groupBy(processes, ({ name }) => name),
    ([name, same]) => {
      const pids = same.map(({ pid }) => pid);
      return `${quoteName(name)} ${firstFew(pids, shown, ' ')}`;
    },
  ).join(', ');
