import type { Diagnosis } from '../../clients/setup.ts';

export interface Finding extends Diagnosis {
  /** What was looked at, such as `config` or `service.monitor`. */
  check: string;
}

export const INSTALL = 'mac-pressure install';

export const ok = (check: string, detail: string): Finding => ({ check, status: 'ok', detail });
export const warn = (check: string, detail: string, mend: string): Finding => ({ check, status: 'warn', detail, mend });
export const fail = (check: string, detail: string, mend: string): Finding => ({ check, status: 'fail', detail, mend });
