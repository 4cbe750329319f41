import { scopeOf } from '../cache/scope';
import { clientOf } from '../causes/clients';
import { concurrentWrite } from '../causes/concurrent-write';
import { explain } from '../causes/explain';
import { ONE_SCHEMA } from '../causes/params-changed';
import { idleSeconds, type SharedStartLoss } from '../causes/miss-context';
import { personalLoss, questionAhead } from '../causes/separate-requests';
import { changesBetween } from '../diff/changes';
import { commonPrefix, differOnlyInValues, isSimilar } from '../diff/text';
import { hasSameToolNames, isSameAgent } from '../lineage/purpose';
import { sameContents, type Block } from '../model/block';
import type { CauseId } from '../model/evidence';
import type { Fault } from '../model/fault';
import { hasSameHead, type Prompt } from '../model/prompt';
import type { Simulated, Turn } from '../turns/turn';
import { lapsedEntry, LEAST_SHARED, unreadEntry } from './sibling-entry';

/** Differences that nobody intends. Most others make it another agent, or another version of this one. */
const ACCIDENTS: CauseId[] = ['dynamic-value', 'lines-reordered', 'tools-reordered', 'key-order'];
/** These cost a conversation only its first read. The review withdraws them where the request is continued later. */
export const AMONG_ONE_SHOTS: CauseId[] = [
  'no-breakpoint',
  'breakpoint-misplaced',
  'cache-key-changed',
  'caching-off',
  'expired',
];

const PERSONAL_CURE =
  'Put what differs between users after the shared text: in a last system block after a breakpoint, or in the first user message.';

/** How many of the newest turns are searched for a shared document. */
const NEAREST = 4;
/** Two leads are equally long if the shorter has this share of the other's tokens. */
const AS_LONG = 0.9;
const NOTHING: SharedStartLoss = { lost: 0, faults: [] };

/** The start of the messages that two requests share, such as a document or examples before the question. */
interface Lead {
  blocks: number;
  /** The tokens at the start of the next block. */
  tokens: number;
}

const NO_LEAD: Lead = { blocks: 0, tokens: 0 };

/** What a turn that continues no other lost by not sharing its tools and system prompt with an earlier one. */
export function sharedStartLoss(turn: Simulated, recent: Turn[], all: Turn[]): SharedStartLoss {
  const { cache, call, rules } = turn;
  const read = call.firstPass?.read ?? cache.predictedRead;
  const racing = concurrentWrite({ turn, read });
  if (racing.length) return { lost: Math.round(cache.sizes.upTo(cache.unread?.index ?? -1) - read), faults: racing };
  if (cache.sizes.upTo(cache.sizes.length - 1) < Math.max(rules.minimum, LEAST_SHARED)) return NOTHING;

  const nearest = recent.slice(0, NEAREST);
  const withLead = lossWithLead(turn, read, nearest);
  const head = withLead.lost ? withLead : lossOf(turn, read, recent, NO_LEAD);
  if (head.lost) return head;
  const unread = unreadEntry(turn, read, all) ?? lapsedEntry(turn, read, all);
  if (unread || call.hints.thread || call.sent.base) return unread ?? NOTHING;
  const isOtherQuestion = (other: Turn): boolean =>
    !other.parent && hasSameHead(other.prompt, turn.prompt) && isWarm(other, turn);
  return questionAhead(turn, read, nearest, isOtherQuestion) ?? NOTHING;
}

/** The loss against those of the `nearest` turns that share the longest lead with this one. */
function lossWithLead(turn: Simulated, read: number, nearest: Turn[]): SharedStartLoss {
  // A lone message has no lead, unless an entry can end inside it.
  if (turn.prompt.messages.length < 2 && turn.rules.entries !== 'anywhere') return NOTHING;
  const leads = nearest.map((other) => sharedLead(other.prompt, turn));
  const lead = leads.toSorted((a, b) => b.blocks - a.blocks || b.tokens - a.tokens)[0];
  if (!lead || (!lead.blocks && !lead.tokens)) return NOTHING;
  const alike = nearest.filter((_, i) => leads[i]?.blocks === lead.blocks && leads[i].tokens >= lead.tokens * AS_LONG);
  return lossOf(turn, read, alike, lead);
}

/** What comes before the question and is the same but for a dynamic value. */
function sharedLead(earlier: Prompt, { prompt: later, cache, rules }: Simulated): Lead {
  const isShared = ({ content, mark }: Block, i: number): boolean => {
    const other = earlier.messages.at(i)?.content;
    if (!other || i === earlier.messages.length - 1 || i === later.messages.length - 1) return false;
    if (content === other || !mark) return content === other;
    const a = other.text;
    const b = content.text;
    return a !== '' && differOnlyInValues(a, b) && isSimilar(a, b);
  };
  let blocks = 0;
  for (let block = later.messages.at(0); block && isShared(block, blocks); block = later.messages.at(blocks)) blocks++;
  if (rules.entries !== 'anywhere') return { blocks, tokens: 0 };
  const a = textAt(earlier, blocks);
  const b = textAt(later, blocks);
  if (!a || !b) return { blocks, tokens: 0 };
  const index = later.tools.length + later.system.length + blocks;
  const tokens = ((cache.sizes.upTo(index) - cache.sizes.upTo(index - 1)) * commonPrefix(a, b)) / b.length;
  return { blocks, tokens: tokens < LEAST_SHARED ? 0 : tokens };
}

function textAt({ messages }: Prompt, index: number): string {
  const block = messages.at(index);
  return block?.content.text ?? '';
}

/** The head is the tools, the system prompt and the lead of the messages. */
function lossOf(turn: Simulated, read: number, recent: Turn[], lead: Lead): SharedStartLoss {
  const { prompt, cache, rules } = turn;
  const isPeer = (other: Turn): boolean =>
    isWarm(other, turn) && (hasSameToolNames(other.prompt, prompt) || isSchemaTool(other.prompt, prompt));
  const isAlike = (other: Prompt): boolean => sameContents(other.system, prompt.system) || isSameAgent(other, prompt);
  const sibling =
    recent.find((other) => hasSameHead(other.prompt, prompt) && isPeer(other)) ??
    recent.find((other) => isPeer(other) && isAlike(other.prompt));
  if (!sibling) return NOTHING;

  const headEnd = prompt.tools.length + prompt.system.length + lead.blocks - 1;
  const headMark = rules.entries === 'anywhere' ? undefined : cache.writes.findLast(({ index }) => index <= headEnd);
  const head = cache.sizes.upTo(headMark?.index ?? headEnd) + lead.tokens;
  const lost = Math.floor(Math.round(head) / rules.step) * rules.step - read;
  if (head < Math.max(rules.minimum, LEAST_SHARED) || lost <= (read ? Math.max(rules.slack, rules.step) : 0))
    return NOTHING;

  const messages = sibling.prompt.messages.take(lead.blocks);
  const shared = { prompt: { ...sibling.prompt, messages }, params: sibling.params, rules: sibling.rules };
  const changes = changesBetween(shared, turn, lead.blocks);
  changes.params = changes.params.filter(({ loses }) => loses && loses !== 'messages');
  const miss = { turn, earlier: sibling, changes, read, isUncovered: false };
  const found = explain(miss);
  const isOfSchema = ({ param, tools }: Fault): boolean =>
    changes.params.some(({ name, path }) => name === 'format' && path === param) ||
    (tools !== undefined && isSchemaTool(sibling.prompt, prompt));
  const isOfText = ({ cause }: Fault): boolean => cause === 'system-changed' || cause === 'tool-edited';
  const isPersonal = found.some((fault) => isOfText(fault) && !isOfSchema(fault)) && !clientOf(turn);
  const personal = isPersonal ? personalLoss(miss, recent.filter(isPeer), head) : 0;
  const hasHeadEntry = rules.entries === 'anywhere' || headMark !== undefined;

  const faults: Fault[] = [];
  for (const fault of found) {
    const { cause, layer } = fault;
    const isOtherAgent = layer !== undefined && !AMONG_ONE_SHOTS.includes(cause);
    if (ACCIDENTS.includes(cause)) faults.push(fault);
    else if (isOfSchema(fault)) faults.push({ ...fault, key: 'schema', cure: ONE_SCHEMA });
    else if (isOfText(fault) && personal >= LEAST_SHARED) faults.push({ ...fault, cure: PERSONAL_CURE });
    else if (isOtherAgent) return NOTHING;
    else if (cause === 'expired' || (cause === 'breakpoint-misplaced' && hasHeadEntry)) continue;
    else if (AMONG_ONE_SHOTS.includes(cause)) faults.push(fault);
  }
  return faults.length ? { lost: Math.min(lost, personal || lost), faults, sibling, changes } : NOTHING;
}

function isWarm(earlier: Turn, turn: Simulated): boolean {
  const isRecent = (idleSeconds({ turn, earlier }) ?? 0) <= (earlier.cache.writes[0]?.ttl ?? turn.rules.ttl);
  return isRecent && scopeOf(earlier.call) === scopeOf(turn.call);
}

/** One tool that must be called is an output schema by another name. */
function isSchemaTool(a: Prompt, b: Prompt): boolean {
  const isForced = ({ tools, params }: Prompt): boolean =>
    tools.length === 1 && params.some(({ name, value }) => name === 'toolChoice' && value !== null);
  return isForced(a) && isForced(b);
}
