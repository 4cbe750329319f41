// A request looks the same whether a choice was settled in the code, or only fell the same way.
import { toolName } from '../apis/message';
import type { CauseId } from '../model/evidence';
import type { Strike } from '../reminders/strikes';
import type { Turn } from '../turns/turn';

/** Unchanged code often gets through a whole run without these. */
export const MAY_BE_LUCK: CauseId[] = [
  'tools-reordered',
  'lines-reordered',
  'key-order',
  'tool-set-changed',
  'model-changed',
  'route-changed',
  'params-changed',
  'cache-key-changed',
];

/** Whether the later turns came from the code that last showed the fault. Only a capture knows. */
export function codeChange(strikes: Strike[], later: Turn[]): 'same' | 'edited' | 'unknown' {
  const codeOf = ({ call }: Turn): string | undefined => call.exchange.launch?.code;
  const faulty = new Set(strikes.flatMap(({ turn }) => codeOf(turn) ?? []));
  const digests = later.flatMap((turn) => codeOf(turn) ?? []);
  if (!faulty.size || !digests.length) return 'unknown';
  return digests.some((digest) => faulty.has(digest)) ? 'same' : 'edited';
}

/** Whether the later turns show the cure itself, and not only the absence of the fault. */
export function showsCure(strikes: Strike[], before: Turn[], later: Turn[]): boolean {
  const isNew = (form: (turn: Turn) => string): boolean => {
    const earlier = new Set(before.map(form));
    return later.every((turn) => !earlier.has(form(turn)));
  };
  const namesOf = ({ prompt }: Turn): string[] => prompt.tools.map(toolName);
  const isSorted = (names: string[]): boolean =>
    [names.toSorted(), names.toSorted((a, b) => a.localeCompare(b))].some((sorted) => sorted.join() === names.join());
  switch (strikes[0]?.fault.cause) {
    case 'no-breakpoint':
      return true;
    case 'tool-set-changed':
      return isNew((turn) => namesOf(turn).sort().join());
    case 'tools-reordered':
      // An order that changes only between processes, as a set's does, may come out sorted.
      return (
        strikes.some(({ turn }) => turn.parent) &&
        later.map(namesOf).every(isSorted) &&
        isNew((turn) => namesOf(turn).join())
      );
    default:
      return false;
  }
}
