import { duration } from '../../base/format';
import { USUAL_PRICE } from '../../cache/cost';
import { idleSeconds } from '../../causes/miss-context';
import { keepAliveMeans } from '../../findings/means';
import { threadingOf } from '../../lineage/conversations';
import type { Turn } from '../../turns/turn';
import { rewriting } from '../draft';
import type { Scenario } from '../scenario';
import { affectedAgents, affectedTurns, type Traffic } from '../traffic';

/** A renewal leaves this many seconds before its entry would lapse. */
const LEAD = 30;

export const keepAlive: Scenario = {
  id: 'keep-alive',
  title: 'Keep the cache alive during pauses',
  treats: ({ cause }) => cause === 'expired',
  plan(traffic, findings) {
    const affected = [...affectedTurns(findings)].flatMap((n) => traffic.turns[n - 1] ?? []);
    const bridged = affected.filter((turn) => keepAliveMeans(turn) && renewalsBefore(turn) <= breakEven(turn));
    const [example] = bridged;
    if (!example) return null;
    const most = bridged.reduce((longest, turn) => Math.max(longest, renewalsBefore(turn)), 0);
    const interval = intervalOf(example.parent ?? example);
    const renewals = renewalsOf(traffic, affectedAgents(traffic, findings).flat(), most);
    return {
      assumes:
        `While a conversation waits, its last request is sent again every ${duration(interval)} with ` +
        `${keepAliveMeans(example)}, for the price of a read. That stops after ${duration(most * interval)}, which ` +
        'bridges the longest pause that is worth it. The program cannot know that a conversation is over, so those renewals are paid for too.',
      stages: () => [rewriting((draft) => ({ ...draft, renewals: renewals.get(draft.turn) ?? [] }))],
    };
  },
};

function intervalOf({ cache, rules }: Turn): number {
  return (cache.writes.at(-1)?.ttl ?? rules.ttl) - LEAD;
}

/** How many renewals would have kept the parent's entry until this turn. */
function renewalsBefore(turn: Turn): number {
  const { parent } = turn;
  const pause = parent && idleSeconds({ turn, earlier: parent });
  return pause ? Math.ceil((pause - LEAD) / intervalOf(parent)) - 1 : Infinity;
}

/** As many reads as this cost what one miss does. */
function breakEven({ price }: Turn): number {
  const { write, read } = price ?? USUAL_PRICE;
  return (write - read) / Math.max(read, write / 100);
}

/** The times at which each turn of a main thread is renewed: until its thread goes on, and `most` times at most. */
function renewalsOf({ turns }: Traffic, chosen: Turn[], most: number): Map<Turn, number[]> {
  const { places } = threadingOf(turns);
  const isMain = (turn: Turn): boolean => places.get(turn)?.thread === 'main' && !turn.call.failed;
  const nextTimes = new Map<Turn | null, number | undefined>();
  for (const turn of turns.filter(isMain).reverse()) nextTimes.set(turn.parent, turn.call.exchange.time);

  const renewals = new Map<Turn, number[]>();
  for (const turn of chosen) {
    const { time } = turn.call.exchange;
    if (time === undefined || !isMain(turn) || !turn.cache.cached || !keepAliveMeans(turn)) continue;
    const times = Array.from({ length: most }, (_, i) => time + (i + 1) * intervalOf(turn) * 1000);
    renewals.set(
      turn,
      times.filter((due) => due < (nextTimes.get(turn) ?? Infinity)),
    );
  }
  return renewals;
}
