import type { Mismatch } from '../diff/mismatch';
import { findingsOf, type Finding } from '../findings/findings';
import { threadingOf, type Thread, type Threading } from '../lineage/conversations';
import type { CauseId } from '../model/evidence';
import type { Skipped, Source } from '../model/exchange';
import type { EngineId } from '../providers/provider';
import type { Rendering } from '../model/rendering';
import { isBilled } from '../turns/bill';
import { modelSwitch, type ModelSwitch } from '../turns/model-switch';
import { notesOn } from '../turns/notes';
import { totalsOf, type Totals } from '../turns/totals';
import type { Epoch, Turn, Verdict } from '../turns/turn';
import { unavoidableIn, type Unavoidable } from '../turns/unavoidable';
import { wastedSecondsOf } from '../turns/waiting';
import { headline } from './wording';

/** The output of `report --json`. docs/cli.md describes each field. */
export interface Report {
  version: 1;
  turns: ReportedTurn[];
  findings: ReportedFinding[];
  conversations: { id: number; title: string; totals: Totals }[];
  totals: Totals;
  unavoidable: Unavoidable[];
  skipped: Skipped[];
}

export interface ReportedFinding extends Finding {
  locations: Source[];
}

export interface ReportedTurn {
  n: number;
  source: Source;
  sentFrom: Source | null;
  time: string | null;
  model: string | null;
  /** The self-hosted engine that answered. */
  engine: EngineId | null;
  parent: number | null;
  conversation: number;
  thread: Thread;
  verdict: Verdict;
  cause: CauseId | null;
  message: string | null;
  /** The provider's words, where it refused the request. */
  error: string | null;
  hiddenCauses: CauseId[];
  mismatch: Mismatch | null;
  /** Only with a chat template. */
  rendered?: Pick<Rendering, 'mismatch' | 'rewrite' | 'doubt' | 'isConfirmed'>;
  tokens: {
    prompt: number;
    read: number | null;
    written: number | null;
    output: number | null;
    predictedRead: number;
    lost: number;
    unreadWrite: number;
  };
  basis: 'billed' | 'estimated';
  cost: { usd: number | null; wastedUsd: number | null; wastedSeconds: number | null; modelSwitch: ModelSwitch | null };
  epoch: Epoch;
  diagnosis: string | null;
  notes: string[];
}

export function reportOf(turns: Turn[], skipped: Skipped[]): Report {
  const { conversations, places } = threadingOf(turns);
  return {
    version: 1,
    turns: turns.map((turn) => reportedTurn(turn, places)),
    findings: findingsOf(turns).map((finding) => ({ ...finding, locations: [] })),
    conversations: conversations.map(({ id, title, turns }) => ({ id, title, totals: totalsOf(turns) })),
    totals: totalsOf(turns),
    unavoidable: unavoidableIn(turns),
    skipped,
  };
}

function reportedRendering({ mismatch, rewrite, doubt, isConfirmed }: Rendering): ReportedTurn['rendered'] {
  return { mismatch, rewrite, doubt, isConfirmed };
}

function reportedTurn(turn: Turn, places: Threading['places']): ReportedTurn {
  const { n, call, faults, split, lost } = turn;
  const { exchange, usage } = call;
  const place = places.get(turn);
  return {
    n,
    source: exchange.source,
    sentFrom: exchange.sentFrom ?? null,
    time: exchange.time === undefined ? null : new Date(exchange.time).toISOString(),
    model: call.model,
    engine: call.engine?.id ?? null,
    parent: turn.parent?.n ?? null,
    conversation: place?.conversation ?? n,
    thread: place?.thread ?? 'main',
    verdict: turn.verdict,
    cause: faults[0]?.cause ?? null,
    message: call.failed ? headline(turn) : (faults[0]?.message ?? null),
    error: call.error,
    hiddenCauses: faults.slice(1).map(({ cause }) => cause),
    mismatch: turn.mismatch,
    rendered: call.rendering && reportedRendering(call.rendering),
    tokens: {
      prompt: split.prompt,
      read: usage?.read ?? null,
      written: usage?.written ?? null,
      output: usage?.output ?? null,
      predictedRead: turn.cache.predictedRead,
      lost,
      unreadWrite: turn.unreadWrite,
    },
    basis: isBilled(turn) ? 'billed' : 'estimated',
    cost: {
      usd: turn.usd,
      wastedUsd: turn.wastedUsd,
      wastedSeconds: wastedSecondsOf(turn),
      modelSwitch: modelSwitch(turn),
    },
    epoch: turn.epoch,
    diagnosis: call.diagnosis,
    notes: notesOn(turn),
  };
}
