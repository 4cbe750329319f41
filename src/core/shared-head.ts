import { scopeOf } from './cache/scope';
import { concurrentWrite } from './causes/concurrent-write';
import { explain } from './causes/explain';
import { idleSeconds, type Fault } from './causes/fault';
import { changesBetween, type Changes } from './diff/changes';
import { skeleton } from './diff/dynamic';
import { isSimilar } from './diff/text';
import type { CauseId } from './evidence';
import { hasSameToolNames, isSameAgent } from './lineage/purpose';
import { sameContents, textOf, type Block, type Prompt } from './prompt';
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
/** How many of the newest turns are searched for a shared document. */
const NEAREST = 4;
const NOTHING: SharedHead = { lost: 0, faults: [] };

/** Whether a turn's faults rest on its being a one-shot request, and so end when another turn continues it. */
export function isOneShotLoss({ sibling, faults }: Turn): boolean {
  return sibling !== null && faults.every(({ cause }) => AMONG_ONE_SHOTS.includes(cause));
}

/** What a turn that continues no other lost by not sharing its tools and system prompt with an earlier one. */
export function sharedHead(turn: Simulated, recent: Turn[]): SharedHead {
  const { cache, call } = turn;
  const read = call.firstPass?.read ?? cache.predicted.read;
  const racing = concurrentWrite({ turn, read });
  if (racing.length) return { lost: Math.round((cache.sizes[cache.unread?.index ?? -1] ?? 0) - read), faults: racing };

  const leads = recent.slice(0, NEAREST).map((other) => sharedLead(other.prompt, turn.prompt));
  const lead = Math.max(0, ...leads);
  const alike = recent.filter((_, i) => leads[i] === lead);
  const withLead = lead ? lossOf(turn, read, alike, lead) : NOTHING;
  return withLead.lost ? withLead : lossOf(turn, read, recent, 0);
}

/** How many blocks before the question, such as a document or examples, are the same but for a dynamic value. */
function sharedLead(earlier: Prompt, later: Prompt): number {
  const isShared = ({ content, mark }: Block, i: number): boolean => {
    const other = earlier.messages[i]?.content;
    if (!other || i === earlier.messages.length - 1 || i === later.messages.length - 1) return false;
    if (content === other || !mark) return content === other;
    const [a, b] = [textOf(other), textOf(content)];
    return a !== '' && isSimilar(a, b) && skeleton(a) === skeleton(b);
  };
  return later.messages.findIndex((block, i) => !isShared(block, i));
}

/** The head is the tools, the system prompt and the first `lead` blocks of the messages. */
function lossOf(turn: Simulated, read: number, recent: Turn[], lead: number): SharedHead {
  const { prompt, cache, rules, call } = turn;
  const headEnd = prompt.tools.length + prompt.system.length + lead - 1;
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

  const messages = sibling.prompt.messages.slice(0, lead);
  const changes = changesBetween({ ...sibling, prompt: { ...sibling.prompt, messages } }, turn, lead);
  changes.params = changes.params.filter(({ loses }) => loses && loses !== 'messages');
  const isOneShot = !sibling.parent && !sibling.continued && !call.hints.thread && !call.sent.base;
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
