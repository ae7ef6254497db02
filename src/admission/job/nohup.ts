// Node undoes `nohup` as it starts, so `bin/mac-pressure` looks first, and says what it found in this variable.
const VARIABLE = 'MAC_PRESSURE_NOHUP';

let isHangUpIgnored = false;

/** Ignores a hang-up again if the caller did. Call it before a job starts, which must not inherit the variable. */
export function restoreNohup(): void {
  if (!process.env[VARIABLE]) return;
  delete process.env[VARIABLE];
  isHangUpIgnored = true;
  process.on('SIGHUP', () => undefined);
}

export const isUnderNohup = (): boolean => isHangUpIgnored;
