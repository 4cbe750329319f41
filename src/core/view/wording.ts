import { count, dollars, percent, plural, quote, waitingTime } from '../base/format';
import type { CauseId } from '../model/evidence';
import type { PromptLayer } from '../model/exchange';
import { isBilled } from '../turns/bill';
import { failureOf, type Failure } from '../turns/failure';
import type { Turn } from '../turns/turn';
import { wastedSecondsOf } from '../turns/waiting';
import type { BlockStatus } from './blocks';

const LONGEST_ERROR = 300;

const FAILURES: Record<Failure, string> = {
  refused: 'The provider refused this request',
  timeout: 'This request timed out',
  error: 'This request failed',
};

export function headline({ faults, verdict, parent, mismatch, call, reset }: Turn): string {
  const source = call.failed && failureOf(call) === 'refused' ? 'It said' : 'The error';
  const words = call.error ? ` ${source}: ${quote(call.error, LONGEST_ERROR)}` : '';
  if (faults[0]) return faults[0].message + words;
  switch (verdict) {
    case 'failed':
      return `${FAILURES[failureOf(call)]}${(call.exchange.status ?? 0) >= 400 ? ` with status ${call.exchange.status}` : ''}.${words}`;
    case 'reset':
      return reset
        ? `The history of turn ${parent?.n} was replaced by a summary.`
        : `The history of turn ${parent?.n} was pruned in one large step, which later turns earn back.`;
    case 'unknown':
      return 'This log holds neither the messages of this turn nor how much of them was read.';
    case 'hit':
      return mismatch
        ? `This turn read the cache in full, although it differs from turn ${parent?.n} at ${mismatch.path}.`
        : `This turn only adds to turn ${parent?.n}, and reads its prompt from the cache.`;
    default:
      return 'This turn continues no earlier one.';
  }
}

export function costSentence(turn: Turn): string {
  const { lost, split, wastedUsd, usd } = turn;
  if (turn.verdict === 'failed') return 'It left nothing in the cache.';
  if (turn.verdict === 'unknown' && !turn.call.usage) return 'It is left out of the totals.';
  const basis = isBilled(turn) ? 'billed' : 'estimated';
  const wasted = wastedUsd === null ? ', at an unknown price' : `: ${dollars(wastedUsd)} wasted`;
  if (turn.unreadWrite) return `${count(turn.unreadWrite)} tokens were written and never read${wasted} (${basis}).`;
  if (turn.call.engine && usd === null) return `${costOnEngine(turn)} (${basis}).`;
  if (!lost) {
    return `${percent(split.prompt ? split.read / split.prompt : null)} of ${count(split.prompt)} tokens read; the turn cost ${usd === null ? 'an unknown price' : dollars(usd)} (${basis}).`;
  }
  const how = split.written >= lost / 2 ? 'written again' : 'paid for again in full';
  return `${count(lost)} tokens were ${how}${wasted} (${basis}).`;
}

function costOnEngine(turn: Turn): string {
  const { lost, split } = turn;
  if (!lost) return `${percent(split.prompt ? split.read / split.prompt : null)} of ${count(split.prompt)} tokens read`;
  const seconds = wastedSecondsOf(turn);
  const waiting = seconds === null ? '' : `: ${waitingTime(seconds)} of waiting`;
  return `The engine worked through ${count(lost)} tokens again${waiting}`;
}

/** These lose a prompt that is the same to the last token, so a mismatch beside them is not what lost it. */
const WITHOUT_MISMATCH: CauseId[] = ['breakpoint-misplaced', 'no-breakpoint', 'lookback-exceeded', 'expired'];

const NOUNS = { tools: 'tool', system: 'block', messages: 'block' };

export function layerSummary(layer: PromptLayer, blocks: { status: BlockStatus }[], turn: Turn): string {
  if (turn.prompt.missing.includes(layer)) return 'not in this log';
  const isLostAnyway = turn.faults[0] !== undefined && WITHOUT_MISMATCH.includes(turn.faults[0].cause);
  const wording: [BlockStatus, string][] = [
    ['edited', 'edited'],
    ['added', 'added'],
    ['removed', 'removed'],
    ['arrived', 'moved'],
    ['read', 'the same, read from cache'],
    ['lost', `the same, but lost${turn.mismatch && !isLostAnyway ? ' with the mismatch' : ''}`],
    ['same', 'the same, not cached'],
    ['new', 'new'],
  ];
  const parts = wording
    .map(([status, words]) => [blocks.filter((block) => block.status === status).length, words] as const)
    .filter(([amount]) => amount > 0)
    .map(([amount, words], i) => `${i ? count(amount) : plural(amount, NOUNS[layer])} ${words}`);
  const deferred =
    layer === 'tools' && turn.prompt.deferred.length ? [`${turn.prompt.deferred.length} loaded on demand`] : [];
  return [...parts, ...deferred].join('; ') || 'none';
}
