import { dollars, list, plural } from '../base/format';
import { groupBy } from '../base/group';
import { at } from '../base/json';
import { scopeOf } from '../cache/scope';
import { skeleton } from '../diff/dynamic';
import type { Mismatch } from '../diff/mismatch';
import { findingsOf, type Finding } from '../findings/findings';
import type { CauseId } from '../model/evidence';
import type { Skipped } from '../model/exchange';
import { faultId, type Fault } from '../model/fault';
import { failureOf } from '../turns/failure';
import { totalsOf, type Totals } from '../turns/totals';
import type { Turn } from '../turns/turn';
import { headline } from '../view/wording';

/** `refused` stands for the requests that the provider refused for a reason that is no cause. */
export type Allowance = CauseId | 'refused';

export interface Limits {
  allowed: Allowance[];
  /** From 0 to 1. */
  minHitRate?: number;
  maxWasteUsd?: number;
}

export interface Gate {
  /** The findings that the agent's code caused and that are not allowed, costliest first. */
  offences: Offence[];
  excused: { finding: Finding; why: 'allowed' | 'not caused by the code' | 'a correct program can have it too' }[];
  /** A sentence for each limit that is broken, or cannot be checked. */
  breaches: string[];
  totals: Totals;
  /** Whether any turn had an earlier one to be compared with. */
  hasComparison: boolean;
}

export interface Offence {
  finding: Finding;
  /** The first turn that shows it, where possible one on which no other fault comes first. */
  turn: number;
  /** Null where another fault always comes first, since the first mismatch is then that fault's. */
  mismatch: Mismatch | null;
}

const BEYOND_THE_CODE: CauseId[] = ['expired', 'below-minimum', 'unexplained'];
const OF_THE_ACCOUNT = /api.?key|credit|balance|billing|quota|usage limit|arrearage|not supported in your|location/i;

/** Throws where the log shows nothing, since a broken test run must not pass. */
export function gate(turns: Turn[], limits: Limits): Gate {
  if (turns.every((turn) => turn.verdict === 'failed' && !isBadRequest(turn))) {
    throw new Error(`There is nothing to check: ${turns.length ? 'every request failed' : 'the log has no turns'}.`);
  }
  const totals = totalsOf(turns);
  const hasComparison = turns.some(({ parent, sibling, split }) => parent ?? sibling ?? split.read > 0);
  const breaches = [...(limits.allowed.includes('refused') ? [] : refusalsOf(turns)), ...breachesOf(totals, limits)];
  const unknown = turns.filter(({ verdict }) => verdict === 'unknown').length;
  if (unknown) {
    breaches.push(
      `${plural(unknown, 'turn')} cannot be checked: the log holds neither the messages nor a billed read.`,
    );
  }
  const unlinked = unlinkedIn(turns).length;
  if (unlinked) {
    breaches.push(
      `${plural(unlinked, 'turn')} cannot be checked: the log holds neither the messages nor which turn continues which.`,
    );
  }
  const result: Gate = { offences: [], excused: [], breaches, totals, hasComparison };
  for (const finding of findingsOf(turns)) {
    const isOfFinding = (fault: Fault | undefined): boolean =>
      fault !== undefined && finding.faults.includes(faultId(fault));
    const affected = finding.turns
      .map((n) => turns[n - 1])
      .filter((turn) => turn !== undefined)
      .filter((turn) => turn.faults.some((fault) => isOfFinding(fault) && isByTheCode(fault, turn)));
    const turn = affected.find(({ faults }) => isOfFinding(faults[0])) ?? affected[0];
    if (finding.isAdvisory) result.excused.push({ finding, why: 'a correct program can have it too' });
    else if (!turn) result.excused.push({ finding, why: 'not caused by the code' });
    else if (limits.allowed.includes(finding.cause)) result.excused.push({ finding, why: 'allowed' });
    else result.offences.push({ finding, turn: turn.n, mismatch: isOfFinding(turn.faults[0]) ? turn.mismatch : null });
  }
  return result;
}

/** With only their bills, as in a Bedrock log with no bodies, nothing shows what these turns should have read. */
function unlinkedIn(turns: Turn[]): Turn[] {
  const linked = turns.map(({ call }) => call.exchange).filter(({ follows, opening }) => follows ?? opening);
  const filesWithLinks = new Set(linked.map(({ source }) => source.file));
  const followed = new Set(linked.map(({ follows }) => follows));
  return turns.filter(({ verdict, parent, prompt, call: { exchange } }) => {
    if (parent || verdict === 'unknown' || verdict === 'failed' || !prompt.missing.includes('messages')) return false;
    return !filesWithLinks.has(exchange.source.file) && !(exchange.id !== undefined && followed.has(exchange.id));
  });
}

/** A sentence for each file that could be read only in part. */
export function holesIn(skipped: Skipped[]): string[] {
  const holes = skipped.filter(({ isHole }) => isHole);
  const firsts = new Map(holes.toReversed().map(({ file, reason }) => [file, reason]));
  return [...firsts].map(([file, reason]) => `${file} lacks turns: ${reason}.`);
}

/** A wrong key, a rate limit, an empty account or an outage is nothing that the code could mend. */
function isBadRequest({ call }: Turn): boolean {
  const { failed, error, exchange } = call;
  const isInvalid =
    [400, 413, 422].includes(exchange.status ?? 0) ||
    (at(exchange.response, 'error', 'type') === 'invalid_request_error' && exchange.status === undefined);
  return failed && isInvalid && failureOf(call) === 'refused' && !OF_THE_ACCOUNT.test(error ?? '');
}

/** A sentence for each different error. A refusal with a cause is a finding instead. */
function refusalsOf(turns: Turn[]): string[] {
  const refused = turns.filter((turn) => isBadRequest(turn) && turn.faults.length === 0);
  const sentences: string[] = [];
  for (const [first, ...rest] of groupBy(refused, ({ call }) => skeleton(call.error ?? '')).values()) {
    if (first) sentences.push(`Turn ${first.n}${rest.length ? ` and ${rest.length} more` : ''}: ${headline(first)}`);
  }
  return sentences;
}

function isByTheCode({ cause, block, key }: Fault, { call, parent, prompt }: Turn): boolean {
  // A router chose the other provider.
  if (cause === 'route-changed') return key !== 'provider';
  // With no changed block, the provider edited the history, unless the log only lacks the messages to show it.
  if (cause === 'history-rewritten' && !block) {
    return prompt.missing.includes('messages') && call.diagnosis === 'messages_changed';
  }
  // The same model was asked for, and another answered.
  if (cause === 'model-changed' && parent) return scopeOf(parent.call) !== scopeOf(call);
  return !BEYOND_THE_CODE.includes(cause);
}

function breachesOf({ hitRate, wastedUsd, unpriced }: Totals, { minHitRate, maxWasteUsd }: Limits): string[] {
  const breaches: string[] = [];
  if (minHitRate !== undefined && (hitRate ?? 0) < minHitRate) {
    // Rounded down, so that a rate just under the limit does not read as the limit.
    const rate = Math.floor((hitRate ?? 0) * 1000) / 10;
    breaches.push(`The hit rate is ${rate}%, under the limit of ${Number((minHitRate * 100).toFixed(4))}%.`);
  }
  if (maxWasteUsd === undefined) return breaches;
  if (wastedUsd === null) {
    breaches.push(`The waste cannot be checked: no price is known for ${list(unpriced)}. Give one with --prices.`);
  } else if (wastedUsd > maxWasteUsd) {
    breaches.push(`The waste is ${dollars(wastedUsd)}, over the limit of $${maxWasteUsd}.`);
  }
  return breaches;
}
