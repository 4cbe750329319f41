import { count, dollars, percent, plural, quote, waitingTime } from '../base/format';
import type { PromptLayer } from '../model/exchange';
import { isBilled } from '../turns/bill';
import { failureOf, type Failure } from '../turns/failure';
import type { Turn } from '../turns/turn';
import { wastedSecondsOf } from '../turns/waiting';
import type { BlockStatus } from './blocks';
import { describeStatus } from './labels';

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
        ? `This turn differs from turn ${parent?.n}, but read all that it could from the cache.`
        : `This turn continues turn ${parent?.n}, and read that turn’s prompt from the cache.`;
    default:
      return 'This turn starts a conversation.';
  }
}

export function costSentence(turn: Turn): string {
  const { lost, split, wastedUsd, usd } = turn;
  if (turn.verdict === 'failed') return 'It left nothing in the cache.';
  if (turn.verdict === 'unknown' && !turn.call.usage) return 'It is left out of the totals.';
  const basis = isBilled(turn) ? 'billed' : 'estimated';
  const wasted = wastedUsd === null ? ', at an unknown price' : `. That wasted ${dollars(wastedUsd)}`;
  if (turn.unreadWrite) return `${count(turn.unreadWrite)} tokens were written and never read${wasted} (${basis}).`;
  if (turn.call.engine && usd === null) return `${costOnEngine(turn)} (${isBilled(turn) ? 'measured' : 'estimated'}).`;
  if (!lost) {
    return `${percent(split.prompt ? split.read / split.prompt : null)} of ${count(split.prompt)} tokens were read from the cache. The turn cost ${usd === null ? 'an unknown price' : dollars(usd)} (${basis}).`;
  }
  return `${count(lost)} tokens were paid for again${wasted} (${basis}).`;
}

function costOnEngine(turn: Turn): string {
  const { lost, split } = turn;
  if (!lost) return `${percent(split.prompt ? split.read / split.prompt : null)} of ${count(split.prompt)} tokens read`;
  const seconds = wastedSecondsOf(turn);
  const waiting = seconds === null ? '' : `: ${waitingTime(seconds)} of waiting`;
  return `The engine worked through ${count(lost)} tokens again${waiting}`;
}

const NOUNS = { tools: 'tool', system: 'block', messages: 'block' };

/** A block that moved is counted where it arrived. */
const COUNTED: BlockStatus[] = ['edited', 'added', 'removed', 'arrived', 'read', 'lost', 'same', 'new'];

export function layerSummary(layer: PromptLayer, statuses: BlockStatus[], turn: Turn, isRecord: boolean): string {
  const parts: string[] = [];
  for (const status of COUNTED) {
    const amount = statuses.filter((other) => other === status).length;
    const words = status === 'arrived' ? 'moved' : describeStatus(status, isRecord);
    if (amount > 0) parts.push(`${parts.length > 0 ? count(amount) : plural(amount, NOUNS[layer])} ${words}`);
  }
  const { deferred } = turn.prompt;
  if (layer === 'tools' && deferred.length > 0) parts.push(`${count(deferred.length)} loaded on demand`);
  return parts.join('; ') || 'none';
}
