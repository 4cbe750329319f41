import { sumUsd } from '../cache/cost';
import { occurrencesOf, type Finding } from '../findings/findings';
import { threadingOf, type Conversation, type Threading } from '../lineage/conversations';
import type { FaultInTurn } from '../reminders/occurrences';
import { basisOf } from '../turns/totals';
import type { Turn } from '../turns/turn';
import { sumWastedSeconds } from '../turns/waiting';

/** The part of a log that the user looks at: one conversation, or all of it. */
export interface Scope extends Threading {
  chosen: Conversation | undefined;
  turns: Turn[];
  findings: Finding[];
}

/** A conversation that the log does not have stands for the whole log. */
export function scopeTo(
  conversation: number | null,
  turns: Turn[],
  findings: Finding[],
  threading = threadingOf(turns),
): Scope {
  const chosen = threading.conversations.find(({ id }) => id === conversation);
  if (!chosen) return { ...threading, chosen, turns, findings };
  return {
    ...threading,
    chosen,
    turns: chosen.turns,
    findings: findingsWithin(new Set(chosen.turns), turns, findings),
  };
}

/** The findings with only their occurrences on some turns, costliest first. Their ids stay those of the whole log. */
function findingsWithin(part: Set<Turn>, turns: Turn[], findings: Finding[]): Finding[] {
  return findings
    .flatMap((finding) => {
      const occurrences = occurrencesOf(finding, turns).filter(({ turn }) => part.has(turn));
      const worst = costliest(occurrences);
      if (!worst) return [];
      if (occurrences.length === finding.turns.length) return finding;
      const caused = occurrences.filter(isCause).map(({ turn }) => turn);
      return {
        ...finding,
        message: worst.fault.message,
        turns: occurrences.map(({ turn }) => turn.n),
        lost: caused.reduce((sum, { lost }) => sum + lost, 0),
        unreadWrite: caused.reduce((sum, { unreadWrite }) => sum + unreadWrite, 0),
        wastedUsd: sumUsd(caused.map(({ wastedUsd }) => wastedUsd)),
        wastedSeconds: sumWastedSeconds(caused),
        basis: basisOf(occurrences.map(({ turn }) => turn)),
        hidden: caused.length === 0,
      };
    })
    .sort((a, b) => (b.wastedUsd ?? 0) - (a.wastedUsd ?? 0) || b.lost - a.lost);
}

/** The turn on which a finding cost the most. */
export function worstTurnOf(finding: Finding, turns: Turn[]): number {
  return costliest(occurrencesOf(finding, turns))?.turn.n ?? 1;
}

function costliest(occurrences: FaultInTurn[]): FaultInTurn | undefined {
  return occurrences.toSorted(
    (a, b) =>
      Number(isCause(b)) - Number(isCause(a)) ||
      (b.turn.wastedUsd ?? 0) - (a.turn.wastedUsd ?? 0) ||
      b.turn.lost - a.turn.lost,
  )[0];
}

function isCause({ turn, fault }: FaultInTurn): boolean {
  return turn.faults[0] === fault;
}
