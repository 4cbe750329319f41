import { once } from '../base/memoise';
import { sumUsd } from '../cache/cost';
import { occurrencesOf, type Finding } from '../findings/findings';
import { threadingOf, type Conversation, type Threading } from '../lineage/conversations';
import { faultId } from '../model/fault';
import type { FaultInTurn } from '../reminders/occurrences';
import { basisOf } from '../turns/totals';
import type { Turn } from '../turns/turn';
import { sumWastedSeconds } from '../turns/waiting';

/** The part of a log that the user looks at: one conversation, or all of it. */
export interface Scope extends Threading {
  chosen: Conversation | undefined;
  turns: Turn[];
  findings: Finding[];
  /** Those of the whole log. */
  allFindings: Finding[];
}

/** A conversation that the log does not have stands for the whole log. */
export function scopeTo(
  conversation: number | null,
  turns: Turn[],
  findings: Finding[],
  threading = threadingOf(turns),
): Scope {
  const chosen = threading.conversations.find(({ id }) => id === conversation);
  if (!chosen) return { ...threading, chosen, turns, findings, allFindings: findings };
  return {
    ...threading,
    chosen,
    turns: chosen.turns,
    findings: findingsWithin(chosen.turns, turns, findings),
    allFindings: findings,
  };
}

/** The findings with only their occurrences on some turns, costliest first. Their ids stay those of the whole log. */
function findingsWithin(some: Turn[], all: Turn[], findings: Finding[]): Finding[] {
  const numbers = some.map(({ n }) => n);
  return findings
    .map((finding) => findingWithin(numbers, all, finding))
    .filter((finding) => finding !== undefined)
    .sort((a, b) => (b.wastedUsd ?? 0) - (a.wastedUsd ?? 0) || b.lost - a.lost);
}

/** A report narrows each finding to each conversation, which must not take a pass over all of the finding's turns. */
const turnSetOf = once(({ turns }: Finding) => new Set(turns));

function findingWithin(numbers: number[], all: Turn[], finding: Finding): Finding | undefined {
  const affected = turnSetOf(finding);
  const turns = numbers.filter((n) => affected.has(n));
  if (turns.length === 0) return undefined;
  if (turns.length === finding.turns.length) return finding;
  const occurrences = occurrencesOf({ ...finding, turns }, all);
  const caused = occurrences.filter(isCause).map(({ turn }) => turn);
  return {
    ...finding,
    message: costliest(occurrences)?.fault.message ?? finding.message,
    turns,
    lost: caused.reduce((sum, { lost }) => sum + lost, 0),
    unreadWrite: caused.reduce((sum, { unreadWrite }) => sum + unreadWrite, 0),
    wastedUsd: sumUsd(caused.map(({ wastedUsd }) => wastedUsd)),
    wastedSeconds: sumWastedSeconds(caused),
    basis: basisOf(occurrences.map(({ turn }) => turn)),
    hidden: caused.length === 0,
  };
}

export interface TurnCause {
  title: string;
  /** The id of its finding. */
  finding?: string;
}

/** Names a turn's first fault. A finding can join faults with different titles, and all of them then go by its title. */
export function causeNamer(findings: Finding[]): (turn: Turn) => TurnCause | undefined {
  const findingsByFault = new Map<string, Finding>();
  for (const finding of findings) for (const id of finding.faults) findingsByFault.set(id, finding);
  return ({ faults: [fault] }) => {
    if (!fault) return undefined;
    const finding = findingsByFault.get(faultId(fault));
    return { title: finding?.title ?? fault.title, finding: finding?.id };
  };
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
