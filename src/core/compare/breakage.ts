// The ways in which an edited program fails to get through the recording.
import { excerpt, plural } from '../base/format';
import { newestOf } from '../reruns/counterparts';
import type { Rerun } from '../reruns/rerun';
import { isError } from '../turns/tool-calls';
import type { Turn } from '../turns/turn';

const LONGEST_ERROR = 200;

/** Why a request was refused, unless the first run had that very refusal. */
export function refusalIn({ before, after }: Rerun): string | undefined {
  const known = new Set(before.filter(({ call }) => call.failed).map(({ call }) => call.error));
  const refused = after.find(({ call }) => call.failed && !known.has(call.error));
  if (!refused) return undefined;
  return `The provider refuses request ${refused.n}: ${excerpt(refused.call.error ?? 'it gave no reason', LONGEST_ERROR)}`;
}

/** How the second run left the recording, if it did. */
export function departureIn({ before, after, pairs }: Rerun): string | undefined {
  const repeats = new Set(pairs.values());
  const stray = after.find((turn) => !turn.call.failed && !repeats.has(turn));
  if (stray) return `The program left the recording: its request ${stray.n} is none that was recorded.`;
  const recorded = before.filter(({ call }) => !call.failed).length;
  if (pairs.size === recorded) return undefined;
  return `The program sent only ${pairs.size} of the ${plural(recorded, 'recorded request')}.`;
}

/** How many more tool calls fail in the second run. Many programs catch a crash and hand it to the model. */
export function newToolFailures({ pairs }: Rerun): number {
  let failures = 0;
  for (const [turn, repeat] of pairs) failures += Math.max(0, failuresIn(repeat) - failuresIn(turn));
  return failures;
}

function failuresIn({ prompt }: Turn): number {
  return newestOf(prompt).filter(({ content }) => content.kind === 'result' && isError(content)).length;
}
