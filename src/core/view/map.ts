// The rows of the cache map. Nothing here needs a prompt's blocks or the tokenizer, so a long log opens at once.
import { excerpt, list } from '../base/format';
import { faultsIn, type Finding } from '../findings/findings';
import type { Thread } from '../lineage/conversations';
import { isInTotals, totalsOf, type Totals } from '../turns/totals';
import type { Turn, Verdict } from '../turns/turn';
import { wastedSecondsOf } from '../turns/waiting';
import { worstTurnOf, type Scope } from './scope';
import { labelOf, type TurnLabel } from './turn-label';

/** Of the chosen conversation, or with null of the whole log. */
export interface MapSummary {
  chosen: number | null;
  totals: Totals;
  findings: MapFinding[];
}

export interface MapView extends MapSummary {
  /** All of the log's. */
  conversations: MapConversation[];
  turns: MapTurn[];
}

/** What was paid for again. It is shown as seconds where there are any, else as dollars, else as tokens. */
export type Waste = Pick<Totals, 'lost' | 'wastedUsd' | 'wastedSeconds'>;

export interface MapConversation extends Waste {
  id: number;
  title: string;
  turns: number;
}

export interface MapFinding extends Waste, Pick<Finding, 'id' | 'cause' | 'title' | 'message' | 'cure' | 'client'> {
  turns: number;
  worstTurn: number;
  /** Another finding always comes first, and bears the cost. */
  isHidden: boolean;
  /** A later run in the log no longer has it. */
  isFixed: boolean;
}

export interface MapTurn extends Waste {
  n: number;
  conversation: number;
  thread: Thread;
  verdict: Verdict;
  /** In epoch milliseconds. */
  time: number | null;
  label: TurnLabel;
  prompt: number;
  read: number;
  written: number;
  usd: number | null;
  /** The id of the finding that caused its loss. */
  finding?: string;
  /** What that finding's title leaves unnamed, such as the tool that was added. */
  subject?: string;
  pause?: Pause;
  /** The size of the prompt before it was compacted. */
  compactedFrom?: number;
}

export interface Pause {
  seconds: number;
  /** How many seconds the cache lasts, where the provider says. */
  lifetime: number | null;
  hasExpired: boolean;
}

/** No cache lasts less, so a shorter break is not worth a line. */
const SHORTEST_PAUSE_SECONDS = 300;
const LONGEST_VALUE = 30;

export function mapOf(all: Turn[], scope: Scope): MapView {
  const causes = causesOf(scope.findings, all);
  return {
    ...summaryOf(all, scope),
    conversations: scope.conversations.map(({ id, title, turns }) => ({
      id,
      title,
      turns: turns.length,
      ...wasteOf(totalsOf(turns)),
    })),
    turns: scope.turns.map((turn) => mapTurn(turn, scope, causes.get(turn))),
  };
}

export function summaryOf(all: Turn[], { chosen, turns, findings }: Scope): MapSummary {
  return {
    chosen: chosen?.id ?? null,
    totals: totalsOf(turns),
    findings: findings.map((finding) => mapFinding(finding, all)),
  };
}

function mapFinding(finding: Finding, all: Turn[]): MapFinding {
  const { id, cause, title, message, cure, client } = finding;
  return {
    id,
    cause,
    title,
    message,
    cure,
    client,
    ...wasteOf(finding),
    turns: finding.turns.length,
    worstTurn: worstTurnOf(finding, all),
    isHidden: finding.hidden,
    isFixed: finding.fixed !== null,
  };
}

function causesOf(findings: Finding[], all: Turn[]): Map<Turn, Finding> {
  const causes = new Map<Turn, Finding>();
  for (const finding of findings) {
    for (const n of finding.turns) {
      const turn = all[n - 1];
      if (turn && faultsIn(finding, turn)[0] === turn.faults[0]) causes.set(turn, finding);
    }
  }
  return causes;
}

function mapTurn(turn: Turn, { places }: Scope, finding: Finding | undefined): MapTurn {
  const { n, verdict, parent, call } = turn;
  const place = places.get(turn);
  const isCounted = isInTotals(turn);
  const { prompt, read, written } = isCounted ? turn.split : { prompt: 0, read: 0, written: 0 };
  return {
    n,
    conversation: place?.conversation ?? n,
    thread: place?.thread ?? 'main',
    verdict,
    time: call.exchange.time ?? null,
    label: labelOf(turn),
    prompt,
    read,
    written,
    usd: isCounted ? turn.usd : null,
    lost: turn.lost,
    wastedUsd: turn.wastedUsd,
    wastedSeconds: wastedSecondsOf(turn),
    finding: finding?.id,
    subject: finding && subjectOf(turn, finding),
    pause: pauseBefore(turn),
    compactedFrom: turn.reset || verdict === 'reset' ? parent?.split.prompt : undefined,
  };
}

function subjectOf({ faults: [cause], mismatch }: Turn, { title }: Finding): string | undefined {
  const tools = cause?.tools?.filter((name) => !title.includes(name)) ?? [];
  if (tools.length > 0) return excerpt(list(tools, 2));
  const isOfParameter = cause?.layer === 'params' && mismatch?.layer === 'params';
  if (!isOfParameter) return undefined;
  return `${excerpt(mismatch.before ?? 'default', LONGEST_VALUE)} to ${excerpt(mismatch.after ?? 'default', LONGEST_VALUE)}`;
}

function pauseBefore({ call, parent, faults }: Turn): Pause | undefined {
  const now = call.exchange.time;
  const then = parent?.call.exchange.time;
  if (now === undefined || then === undefined) return undefined;
  const seconds = (now - then) / 1000;
  const hasExpired = faults[0]?.cause === 'expired';
  if (seconds < SHORTEST_PAUSE_SECONDS && !hasExpired) return undefined;
  const ttl = parent?.cache.writes.at(-1)?.ttl ?? Infinity;
  return { seconds, lifetime: Number.isFinite(ttl) ? ttl : null, hasExpired };
}

function wasteOf({ lost, wastedUsd, wastedSeconds }: Waste): Waste {
  return { lost, wastedUsd, wastedSeconds };
}
