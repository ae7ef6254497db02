// Which colour a snooze is given for, and which it then hides.
import type { Alert } from '../core/alert.ts';
import type { Lit, Silences } from '../core/verdict.ts';

/** A snooze hides RED only if the person has seen it: the alert is RED now, or an earlier snooze already hides RED. */
export const lightToCover = (alert: string, seen: { alert: string; light?: Lit }[]): Lit =>
  seen.some((entry) => entry.alert === alert && entry.light === 'RED') ? 'RED' : 'YELLOW';

/** A snooze covers its colour and any milder one. One that names none is not known to have been given for a RED. */
export const isSnoozed = ({ name, status }: Pick<Alert, 'name' | 'status'>, snoozed: Silences['snoozed']): boolean =>
  snoozed.some(({ alert, light }) => alert === name && (light === 'RED' || status !== 'CRITICAL'));
