export interface Finding {
  /** What was looked at, such as `service` or `codex.trust`. */
  check: string;
  /** `warn`: the light works, but something is missing. `fail`: it does not work, or does not reach the agents. */
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  /** A command or a step. Always there unless `ok`. */
  mend?: string;
}

export const INSTALL = 'mac-pressure install';

export const ok = (check: string, detail: string): Finding => ({ check, status: 'ok', detail });
export const warn = (check: string, detail: string, mend: string): Finding => ({ check, status: 'warn', detail, mend });
export const fail = (check: string, detail: string, mend: string): Finding => ({ check, status: 'fail', detail, mend });
