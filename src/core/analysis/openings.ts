// One-shot requests can read nothing but the start that they share. A conversation earns its first write back.
import { groupBy } from '../base/group';
import { UNSHARED_START } from '../causes/breakpoint-misplaced';
import { clientOf } from '../causes/clients';
import { headOf } from '../lineage/agents';
import type { CauseId } from '../model/evidence';
import type { Fault } from '../model/fault';
import type { Excuse, Revise, Turn } from '../turns/turn';
import { AMONG_ONE_SHOTS } from './shared-start-loss';

const EXCUSES: Partial<Record<CauseId, Excuse['reason']>> = { 'cache-key-changed': 'own-key', expired: 'lapsed' };

/** The keys of faults that bills have shown, which hold for conversations too. */
const FOUND_BY_COUNTS = ['header', 'unmarked opening'];

/** From this many on, requests that fail to read their shared start show a habit, and not a rerun. */
const HABIT = 2;

/** Withdraws the faults of one-shot requests from those that open a conversation, unless they cost again and again. */
export function reviewOpenings(turns: Turn[], revise: Revise): void {
  const suspects = turns.filter((turn) => !turn.parent && turn.faults.some(isOfOneShots));
  const lapsed = suspects.filter(({ faults }) => faults[0]?.cause === 'expired');
  const rerun = lapsed.length < HABIT ? lapsed[0] : undefined;
  const openings = suspects.filter((turn) => !isOneShot(turn) || turn === rerun);
  for (const alike of groupBy(openings, headOf).values()) {
    for (const turn of alike) {
      const faults: Fault[] = [];
      for (const fault of turn.faults) {
        const kept = isOfOneShots(fault) ? inConversation(fault, turn, alike.length) : fault;
        if (kept) faults.push(kept);
      }
      const reason = EXCUSES[turn.faults[0]?.cause ?? 'unexplained'] ?? 'first-repeat';
      const excuse = { reason, tokens: turn.lost };
      revise(
        turn,
        faults.length ? { faults } : { faults, lost: 0, wastedUsd: 0, sibling: null, mismatch: null, excuse },
      );
    }
  }
}

function isOfOneShots({ cause, key }: Fault): boolean {
  return AMONG_ONE_SHOTS.includes(cause) && !FOUND_BY_COUNTS.includes(key);
}

function isOneShot({ sibling, continued, call }: Turn): boolean {
  return !continued && !sibling?.parent && !sibling?.continued && !call.hints.thread && !call.sent.base;
}

/** What is left of a fault at the opening of a conversation, `times` of which have such a fault. */
function inConversation(fault: Fault, turn: Turn, times: number): Fault | undefined {
  // The later turns have the same fault.
  if (fault.cause === 'no-breakpoint' || fault.cause === 'caching-off')
    return turn.cache.writes.length ? undefined : fault;
  if (fault.cause !== 'breakpoint-misplaced' || times < HABIT || clientOf(turn)) return undefined;
  return { ...fault, ...UNSHARED_START };
}
