// Reads JSON from Netdata's HTTP API, and words each failure for the user.
import { codeOf, messageOf } from '../core/errors.ts';
import { MiB } from '../core/units.ts';
import { type Address, requestJson } from '../store/http.ts';

export const API_TIMEOUT_MS = 5000;
export const MAX_ANSWER_BYTES = 4 * MiB;
export const LOGIN_REFUSED = 'it wants another login, as in --netdata http://USER@HOST:PORT --password-stdin';

/** Throws a short cause, fit to follow a colon. */
export async function getJson(address: Address, path: string, timeoutMs = API_TIMEOUT_MS): Promise<unknown> {
  const answer = await requestJson(address, path, { timeoutMs, maxBytes: MAX_ANSWER_BYTES }).catch((error) => {
    const isAbsent = codeOf(error) === 'ECONNREFUSED' || codeOf(error) === 'ENOENT';
    throw new Error(isAbsent ? 'nothing listens at its address' : messageOf(error));
  });
  if (answer.status === 401) throw new Error(LOGIN_REFUSED);
  if (answer.status !== 200) throw new Error(`it answered with status ${answer.status}`);
  if (answer.json === undefined) throw new Error('its answer is not JSON');
  return answer.json;
}
