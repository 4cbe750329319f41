import type { Call } from '../apis/call';
import { at } from '../base/json';

/** `refused`: the provider turned the request down. `timeout`: no answer came in time. `error`: anything else broke. */
export type Failure = 'refused' | 'timeout' | 'error';

const TIMEOUT_STATUSES = [408, 504, 524];
const CLIENT_HUNG_UP = 499;
const TIMEOUT = /timed? ?out|deadline.exceeded/i;
const BROKEN_CONNECTION = /connection|ECONN|ENOTFOUND|socket hang up|fetch failed|abort|cancel|overloaded/i;

/** How a failed call failed. A log may hold only the client's exception, with no status. */
export function failureOf({ exchange: { status, response }, error }: Call): Failure {
  const isInvalid = at(response, 'error', 'type') === 'invalid_request_error';
  const words = isInvalid ? '' : (error ?? '');
  if (TIMEOUT_STATUSES.includes(status ?? 0) || TIMEOUT.test(words)) return 'timeout';
  if (status !== undefined && status >= 400) return status < CLIENT_HUNG_UP ? 'refused' : 'error';
  return BROKEN_CONNECTION.test(words) ? 'error' : 'refused';
}
