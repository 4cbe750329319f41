import { promptSize } from '../cache/simulator';
import { belowMinimum } from '../causes/below-minimum';
import { breakpointInvalid } from '../causes/breakpoint-invalid';
import { isMarkedLate } from '../causes/breakpoint-misplaced';
import { explain } from '../causes/explain';
import { trailingEdits } from '../causes/history';
import { reminderHarm, resentDocument } from '../causes/reminder-dropped';
import type { MissContext } from '../causes/miss-context';
import { lacksStart, type Row } from '../diff/align';
import type { Changes } from '../diff/changes';
import type { CauseId } from '../model/evidence';
import type { Fault } from '../model/fault';
import { nextReply } from '../model/history';
import { LAYERS, type Layers } from '../model/prompt';
import type { Simulated, Turn, Verdict } from '../turns/turn';

export interface Judgement {
  verdict: Verdict;
  lost: number;
  faults: Fault[];
  /** What the turn read, where its usage does not say, yet shows that the prediction is wrong. */
  read?: number;
}

/** Fewer unmarked tokens than this, or than this share of the prompt, are not worth a breakpoint. */
const UNMARKED = { tokens: 128, share: 0.02 };
/** A loss of fewer tokens than this, and of less than this share of the prompt, is no miss. */
export const SLIGHT = { tokens: 100, share: 0.05 };
/** How far an estimate may be off before a shorter billed read counts as a miss. */
export const ESTIMATE_ERROR = 0.15;
/** Where no rule names a minimum, a prompt shorter than this that reads nothing is taken to be under it. */
const USUAL_MINIMUM = 1024;

const STORE_NOTHING: CauseId[] = ['no-breakpoint', 'breakpoint-misplaced', 'caching-off'];

export const NO_FAULTS: Fault[] = [];
const PLAIN_HIT: Judgement = { verdict: 'hit', lost: 0, faults: NO_FAULTS };

/** Whether a turn reused its parent's prompt. The bill decides where there is one, and otherwise the simulator. */
export function judge(turn: Simulated, parent: Turn, changes: Changes): Judgement {
  if (isPlainHit(turn, parent, changes)) return PLAIN_HIT;
  const { cache, rules, prompt } = turn;
  const billed = turn.call.firstPass?.read ?? null;
  const read = billed ?? cache.predictedRead;
  const repeated = Math.min(repeatedSize(turn, parent, changes), rules.maximum ?? Infinity);
  const marked = cache.sizes.upTo(cache.writes.at(-1)?.index ?? -1);
  const unmarked = repeated - Math.max(marked, parent.cache.cached);
  // The same request again, such as a ping that keeps the cache warm, leaves unmarked only what nothing builds on.
  const isRepeat = prompt.messages.length === parent.prompt.messages.length && !changes.rows.length && marked > 0;
  const isUncovered = !isRepeat && unmarked > Math.max(UNMARKED.tokens, repeated * UNMARKED.share);
  const isPartly = parent.cache.cached > 0 && !isUncovered && !isMarkedLate(turn, parent, repeated);
  const target = isPartly ? Math.min(parent.cache.cached, repeated) : repeated;
  const lostOf = (tokens: number): number =>
    Math.max(0, Math.floor(Math.round(tokens) / rules.step) * rules.step - read);
  const whole: MissContext = { turn, earlier: parent, changes, read, isUncovered };
  const miss = { ...whole, changes: withinCache(whole, isPartly) };
  const hit = (faults: Fault[] = []): Judgement => ({
    verdict: 'hit',
    lost: 0,
    faults: [...faults, ...reminderHarm(whole)],
  });

  // Content stored under a name is all that such a request can read.
  const isStoredByName = prompt.caching.explicitOnly && rules.entries === 'anywhere';
  if (isStoredByName && billed !== 0 && prompt.tools[0]?.content === parent.prompt.tools[0]?.content) return hit();

  if (read === 0 && isTooShort(turn, parent, billed)) {
    const lost = cache.cached || rules.minimum === Infinity ? 0 : lostOf(target);
    return { verdict: 'uncached', lost, faults: [belowMinimum(miss)] };
  }
  const resent = cache.writes.length ? (resentDocument(whole)?.tokens ?? 0) : 0;
  if (resent && read < target + resent / 2) {
    return { verdict: 'miss', lost: lostOf(target + resent), faults: explain(whole) };
  }
  if (target < rules.minimum && read > 0) return hit();
  // The simulator cannot match a history whose start it never saw.
  const isBlind = lacksStart(parent.prompt.messages, prompt.messages) && !changes.rows.length;
  const foreseen = isBlind ? 0 : target - cache.matched;
  if (billed === null ? !isLoss(foreseen, target) || !lostOf(target) : isEnough(miss, target, foreseen)) {
    // A bill that shows a longer read than a change allows proves that the provider ignores it.
    const isIgnored = read > cache.matched + rules.step;
    return hit(foreseen >= 1 && !isIgnored ? growingFaults(miss) : []);
  }
  const faults = explain(miss);
  const isUncached = read === 0 && cache.cached === 0 && STORE_NOTHING.includes(faults[0]?.cause ?? 'unexplained');
  return { verdict: isUncached ? 'uncached' : 'miss', lost: lostOf(target), faults };
}

/** Most turns: the request only grew, and read nearly all that its parent had sent. There is nothing to weigh. */
function isPlainHit({ call, cache, rules }: Simulated, parent: Turn, { rows }: Changes): boolean {
  if (rows.length > 0 || (rules.bindsThinking && !call.usage)) return false;
  const size = promptSize(parent.cache);
  const read = call.firstPass?.read ?? cache.predictedRead;
  const margin = Math.max(rules.step, Math.min(SLIGHT.tokens, size * SLIGHT.share));
  return read > 0 && read > size - margin;
}

/** A replay may suppose that a prompt stayed the same. Of a real turn, only its bill or its messages show a hit. */
export function isUnknown({ verdict, call, prompt }: Turn): boolean {
  return verdict === 'hit' && (call.firstPass?.read ?? null) === null && prompt.missing.includes('messages');
}

/** A refused request costs nothing, and has a cause only where caching code led to the refusal. */
export function judgeRefusal(turn: Simulated, changes: Changes | undefined): Judgement {
  const { parent: earlier } = turn;
  const harm = earlier && changes ? brokenBinding({ turn, earlier, changes, read: 0, isUncovered: false }) : [];
  return { verdict: 'failed', lost: 0, faults: [...breakpointInvalid(turn), ...harm] };
}

/** A model that binds its thinking refuses a request in which any text before that thinking has changed. */
function brokenBinding(miss: MissContext): Fault[] {
  const ofReminder = reminderHarm(miss);
  if (ofReminder.length || !/bound to a different conversation/i.test(miss.turn.call.error ?? '')) return ofReminder;
  const change = explain(miss).find(({ layer }) => layer && layer !== 'params');
  if (!change) return [];
  const message = `${change.message} The model binds its thinking to everything before it, so the provider refused the request.`;
  return [{ ...change, message }];
}

/** How many tokens of a prompt retell its parent's. */
export function repeatedSize(
  { cache, rules, prompt, retoldBlocks }: Simulated,
  parent: Turn,
  { edits }: Changes,
): number {
  // A changed value leaves the parent's billed size as it was, which beats an estimated share of this prompt.
  const isSameSize =
    parent.cache.isBilled &&
    parent.rules.tokenizer === rules.tokenizer &&
    edits.length > 0 &&
    edits.every(({ nature }) => nature !== 'other');
  const retold = isSameSize ? promptSize(cache) : cache.sizes.upTo(flatIndex(prompt, 'messages', retoldBlocks) - 1);
  return Math.min(promptSize(parent.cache), retold);
}

/** The place of a block among all the blocks of its prompt. */
function flatIndex(prompt: Layers, layer: Row['layer'], index: number): number {
  return LAYERS.slice(0, LAYERS.indexOf(layer)).reduce((sum, earlier) => sum + prompt[earlier].length, index);
}

function isLoss(shortfall: number, target: number): boolean {
  return shortfall >= 1 && (shortfall >= SLIGHT.tokens || shortfall > target * SLIGHT.share);
}

/** Whether a billed read comes near enough to `target`. The simulator foresaw a loss of `foreseen` tokens. */
function isEnough({ turn, earlier, read, changes }: MissContext, target: number, foreseen: number): boolean {
  const { slack, step } = turn.rules;
  const shortfall = target - read;
  if (read === 0) return shortfall <= 0;
  if (!isLoss(shortfall, target) || shortfall < step) return true;
  if (!earlier.cache.isBilled) return shortfall <= Math.max(slack, target * ESTIMATE_ERROR);
  // A loss that a mismatch accounts for is no noise, however coarse the provider's steps are.
  const isAccounted = changes.rows.length > 0 && foreseen > UNMARKED.tokens && foreseen - shortfall <= slack;
  return shortfall <= (isAccounted ? Math.min(slack, UNMARKED.tokens) : slack);
}

/** A change ahead of the history, or at its start, costs little while the history is short, and more later. */
export function growingFaults(miss: MissContext): Fault[] {
  const { changes } = miss;
  if (!changes.rows.length) return [];
  const { messages } = changes.before;
  const firstReply = nextReply(messages, 0);
  // The last block may be a question that is stored without its context, which costs the same on every turn.
  const isOpening = (row: Row): boolean => row.from < Math.min(firstReply, messages.length - 1);
  const isCut = (row: Row): boolean => !row.after && row.from <= firstReply + 1;
  const inHistory = changes.rows.filter(({ layer }) => layer === 'messages');
  const causes: CauseId[] = [
    ...(inHistory.some(isOpening) ? (['dynamic-value', 'history-rewritten'] as const) : []),
    ...(inHistory.some(isCut) ? (['history-trimmed'] as const) : []),
  ];
  if (!causes.length && inHistory.length === changes.rows.length) return [];
  return explain(miss)
    .filter(({ layer, cause }) => layer === 'tools' || layer === 'system' || causes.includes(cause))
    .map((fault) => ({ ...fault, message: `${fault.message} That loses little yet, and more as the history grows.` }));
}

function isTooShort({ rules }: Simulated, parent: Turn, billed: number | null): boolean {
  const size = promptSize(parent.cache);
  if (rules.entries === 'marked' && parent.cache.cached > 0) return false;
  if (size < parent.rules.minimum) return true;
  if (billed === null || parent.call.firstPass?.read) return false;
  // A marked prefix just over the minimum can fall under it, since a bill counts a few tokens that no entry holds.
  return rules.entries === 'marked'
    ? size < rules.minimum * 1.05
    : size < Math.max(USUAL_MINIMUM, rules.minimum + rules.step);
}

/** Leaves out what costs nothing but itself: a change after the last breakpoint, and a reminder that trails an entry. */
function withinCache(miss: MissContext, endsAtBreakpoint: boolean): Changes {
  const { changes, earlier, turn } = miss;
  if (!changes.rows.length) return changes;
  const growth = changes.before.messages.length - earlier.prompt.messages.length;
  const ends = earlier.cache.writes.map(({ index }) => index + growth);
  const placeOf = (row: Row): number => flatIndex(changes.before, row.layer, row.from);
  const trailing = trailingEdits(miss).map(({ row }) => row);
  const [first] = trailing;
  const isFree =
    turn.rules.entries === 'anywhere'
      ? !turn.rules.readsWholeUnits
      : first && !first.after && ends.includes(placeOf(first) - 1);
  const isWithin = (row: Row): boolean =>
    (!endsAtBreakpoint || placeOf(row) <= (ends.at(-1) ?? -1)) && !(isFree && trailing.includes(row));
  return { ...changes, rows: changes.rows.filter(isWithin), edits: changes.edits.filter(({ row }) => isWithin(row)) };
}
