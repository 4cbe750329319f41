import { scopeOf } from './cache/scope';
import { concurrentWrite } from './causes/concurrent-write';
import { explain } from './causes/explain';
import { idleSeconds, type Fault } from './causes/fault';
import { changesBetween, type Changes } from './diff/changes';
import type { CauseId } from './evidence';
import { hasSameToolNames, isSameAgent } from './lineage/purpose';
import { sameContents } from './prompt';
import type { Simulated, Turn } from './turn';

export interface SharedHead {
  lost: number;
  faults: Fault[];
  /** The turn whose tools and system prompt this one could have read. */
  sibling?: Turn;
  changes?: Changes;
}

/** Differences that nobody intends. Any other makes it another agent, or another version of this one. */
const ACCIDENTS: CauseId[] = ['dynamic-value', 'lines-reordered', 'tools-reordered', 'key-order'];
/** These are faults only among one-shot requests. A conversation earns its first write back on its second turn. */
const AMONG_ONE_SHOTS: CauseId[] = ['no-breakpoint', 'breakpoint-misplaced', 'cache-key-changed'];

const LEAST_TOKENS = 512;
const NOTHING: SharedHead = { lost: 0, faults: [] };

/** What a turn that continues no other lost by not sharing its tools and system prompt with an earlier one. */
export function sharedHead(turn: Simulated, recent: Turn[]): SharedHead {
  const { prompt, cache, rules, call } = turn;
  const read = call.firstPass?.read ?? cache.predicted.read;
  const racing = concurrentWrite({ turn, read });
  if (racing.length) return { lost: Math.round((cache.sizes[cache.unread?.index ?? -1] ?? 0) - read), faults: racing };

  const headEnd = prompt.tools.length + prompt.system.length - 1;
  const headMark = rules.entries === 'anywhere' ? undefined : cache.writes.findLast(({ index }) => index <= headEnd);
  const head = cache.sizes[headMark?.index ?? headEnd] ?? 0;
  const lost = Math.round(head - read);
  if (head < Math.max(rules.minimum, LEAST_TOKENS) || lost <= (read ? Math.max(rules.slack, rules.step) : 0))
    return NOTHING;

  const scope = scopeOf(call);
  const isWarm = (earlier: Turn): boolean =>
    (idleSeconds({ turn, earlier }) ?? 0) <= (earlier.cache.writes[0]?.ttl ?? rules.ttl);
  const peers = recent.filter(
    (other) => scopeOf(other.call) === scope && isWarm(other) && hasSameToolNames(other.prompt, prompt),
  );
  const sibling =
    peers.find(
      (other) => sameContents(other.prompt.system, prompt.system) && sameContents(other.prompt.tools, prompt.tools),
    ) ?? peers.find((other) => isSameAgent(other.prompt, prompt));
  if (!sibling) return NOTHING;

  const changes = changesBetween({ ...sibling, prompt: { ...sibling.prompt, messages: [] } }, turn, 0);
  changes.params = changes.params.filter(({ loses }) => loses && loses !== 'messages');
  const isOneShot = !sibling.parent && !sibling.continued && !call.hints.thread;
  const hasHeadEntry = rules.entries === 'anywhere' || headMark !== undefined;
  const found = explain({ turn, earlier: sibling, changes, read, isUncovered: false });
  const isIntended = ({ cause, layer }: Fault): boolean =>
    Boolean(layer) && !ACCIDENTS.includes(cause) && !AMONG_ONE_SHOTS.includes(cause);
  if (found.some(isIntended)) return NOTHING;
  const faults = found.filter(
    ({ cause }) =>
      ACCIDENTS.includes(cause) ||
      (isOneShot && AMONG_ONE_SHOTS.includes(cause) && (cause !== 'breakpoint-misplaced' || !hasHeadEntry)),
  );
  return faults.length ? { lost, faults, sibling, changes } : NOTHING;
}
