import { capitalised, duration, shortCount } from '../base/format';
import { compactionWarnings, type CompactionWarning } from '../findings/compaction-warnings';
import type { Finding } from '../findings/findings';
import type { Conversation, Thread } from '../lineage/conversations';
import type { Skipped } from '../model/exchange';
import type { Fill } from '../parts/part';
import { isInTotals, totalsOf, type Totals } from '../turns/totals';
import type { Turn, Verdict } from '../turns/turn';
import { unavoidableIn, type Unavoidable } from '../turns/unavoidable';
import { wastedSecondsOf } from '../turns/waiting';
import { TOOL_CHANGES } from './labels';
import { causeNamer, worstTurnOf, type Scope, type TurnCause } from './scope';
import { isMiss } from './steps';
import { labelOf, type TurnLabel } from './turn-label';

/** All that the sidebar shows. Totals, findings, turns and the warning are those of the chosen conversation, if any. */
export interface Overview {
  chosen: number | null;
  totals: Totals;
  conversations: ConversationRow[];
  findings: FindingRow[];
  unavoidable: Unavoidable[];
  turns: TurnRow[];
  /** Set while the newest conversation is nearly too long to be compacted. */
  warning: CompactionWarning | null;
  skipped: Skipped[];
  skippedCount: number;
}

export type FindingRow = Omit<Finding, 'evidence'> & { worstTurn: number };

export interface ConversationRow {
  id: number;
  title: string;
  /** The name of the file that it starts in. */
  file: string;
  model: string | null;
  /** The start of its last request, in epoch milliseconds. */
  time: number | null;
  lastTurn: number;
  totals: Totals;
  /** Why its turns missed, the largest loss first. */
  causes: string[];
  /** Its turns in a few cells. A cell for several turns shows the worst of them. */
  strip: Fill[];
}

export interface TurnRow {
  n: number;
  conversation: number;
  thread: Thread;
  verdict: Verdict;
  label: TurnLabel;
  /** The start of the request, in epoch milliseconds. */
  time: number | null;
  /** The cause, in a few words. */
  title?: string;
  /** The id of the finding that bears its waste. */
  finding?: string;
  /** What happened just before it that no cause tells, such as a compaction. */
  event?: TurnEvent;
  prompt: number;
  /** How many tokens it adds to the previous turn's. */
  growth: number;
  read: number;
  written: number;
  lost: number;
  unreadWrite: number;
  usd: number | null;
  wastedUsd: number | null;
  wastedSeconds: number | null;
}

export interface TurnEvent {
  kind: 'compaction' | 'pause' | 'tools' | 'system';
  text: string;
}

const MOST_SKIPPED = 100;
const STRIP_CELLS = 6;

export function overviewOf(all: Turn[], scope: Scope, skipped: Skipped[]): Overview {
  const { chosen, conversations, places, turns, findings } = scope;
  const causeOf = causeNamer(scope.allFindings);
  return {
    chosen: chosen?.id ?? null,
    totals: totalsOf(turns),
    conversations: conversations.map((conversation) => conversationRow(conversation, all, causeOf)),
    findings: findings.map((finding) => ({ ...finding, evidence: undefined, worstTurn: worstTurnOf(finding, all) })),
    unavoidable: unavoidableIn(turns, all),
    turns: turns.map((turn) => turnRow(turn, places, causeOf(turn))),
    warning: currentWarning(scope),
    skipped: skipped.slice(0, MOST_SKIPPED),
    skippedCount: skipped.length,
  };
}

function conversationRow(
  { id, title, turns }: Conversation,
  all: Turn[],
  causeOf: (turn: Turn) => TurnCause | undefined,
): ConversationRow {
  const first = all[id - 1];
  const misses = turns.filter(isMiss).sort((a, b) => b.lost - a.lost);
  return {
    id,
    title,
    file: first?.call.exchange.source.file.split(/[\\/]/).at(-1) ?? '',
    model: first?.prompt.model ?? null,
    time: turns.at(-1)?.call.exchange.time ?? null,
    lastTurn: turns.at(-1)?.n ?? id,
    totals: totalsOf(turns),
    causes: [...new Set(misses.map((turn) => causeOf(turn)?.title).filter((title) => title !== undefined))],
    strip: stripOf(turns),
  };
}

function stripOf(turns: Turn[]): Fill[] {
  const perCell = Math.ceil(turns.length / STRIP_CELLS);
  const cells: Fill[] = [];
  for (let start = 0; start < turns.length; start += perCell) cells.push(fillOf(turns.slice(start, start + perCell)));
  return cells;
}

function fillOf(turns: Turn[]): Fill {
  if (turns.some(isMiss)) return 'lost';
  if (turns.some(({ verdict }) => verdict === 'hit')) return 'read';
  return turns.some((turn) => isInTotals(turn) && turn.split.written > 0) ? 'written' : 'uncached';
}

function turnRow(turn: Turn, places: Scope['places'], cause: TurnCause | undefined): TurnRow {
  const { n, verdict, lost, unreadWrite, usd, wastedUsd, split, parent, call } = turn;
  const isCounted = isInTotals(turn);
  const { prompt, read, written } = isCounted ? split : { prompt: 0, read: 0, written: 0 };
  return {
    n,
    ...(places.get(turn) ?? { conversation: n, thread: 'main' }),
    verdict,
    label: labelOf(turn),
    time: call.exchange.time ?? null,
    title: cause?.title,
    finding: cause?.finding,
    event: eventBefore(turn),
    prompt,
    growth: isCounted ? prompt - (parent?.split.prompt ?? 0) : 0,
    read,
    written,
    lost,
    unreadWrite,
    usd: isCounted ? usd : null,
    wastedUsd,
    wastedSeconds: wastedSecondsOf(turn),
  };
}

function eventBefore(turn: Turn): TurnEvent | undefined {
  const { parent, epoch, verdict, split, faults, call } = turn;
  if (!parent) return undefined;
  if (verdict === 'reset' || turn.reset) {
    const sizes = `${shortCount(parent.split.prompt)} to ${shortCount(split.prompt)} tokens`;
    return { kind: 'compaction', text: `Compacted: ${sizes}` };
  }
  const start = call.exchange.time;
  const previousStart = parent.call.exchange.time;
  if (faults[0]?.cause === 'expired' && start !== undefined && previousStart !== undefined) {
    return { kind: 'pause', text: `Idle for ${duration((start - previousStart) / 1000)}` };
  }
  // The row of a miss names its cause.
  if (isMiss(turn)) return undefined;
  if (epoch.toolChange) return { kind: 'tools', text: capitalised(TOOL_CHANGES[epoch.toolChange]) };
  return epoch.n > parent.epoch.n ? { kind: 'system', text: 'System prompt changed' } : undefined;
}

/** Once its conversation was compacted, or another one has followed, a warning is past. */
function currentWarning({ turns, places }: Scope): CompactionWarning | null {
  const newest = turns.findLast((turn) => places.get(turn)?.thread === 'main');
  const sinceCompaction = new Set<number>();
  for (let turn = newest; turn; turn = turn.verdict === 'reset' ? undefined : (turn.parent ?? undefined)) {
    sinceCompaction.add(turn.n);
  }
  return compactionWarnings(turns).findLast(({ turn }) => sinceCompaction.has(turn)) ?? null;
}

/** When the entry that the newest turn of a dialogue left will lapse, in epoch milliseconds. */
export function expiryOf(turns: Turn[]): number | null {
  const turn = turns.findLast(({ cache, call }) => cache.cached > 0 && !call.hints.subagent);
  const time = turn?.call.exchange.time;
  const ttl = turn?.cache.writes.at(-1)?.ttl;
  return time === undefined || ttl === undefined || !Number.isFinite(ttl) ? null : time + ttl * 1000;
}
