// All that a report's page needs, since it has no log to ask.
import { count } from '../base/format';
import { callCounts, rankParts } from '../parts/ranking';
import type { Part, Ranking } from '../parts/part';
import type { Session } from '../session';
import type { Turn } from '../turns/turn';
import type { BlockView, DiffView } from './diff-view';
import { mapOf, summaryOf, type MapSummary, type MapView } from './map';
import { mapAnswers } from './map-answers';
import type { TurnDetail } from './map-detail';
import type { PieceText } from './map-layout';
import type { PieceNode } from './map-pieces';
import { PromptStore, type StoredPrompt } from './prompt-store';
import { scopeTo, type Scope } from './scope';

export interface ReportOptions {
  title: string;
  hasText: boolean;
  /** Each finding's line of code, such as `prompt.ts:5`, by the finding's id. */
  places: Record<string, string>;
}

export interface MapReport extends ReportOptions, Pick<MapView, 'conversations' | 'turns'> {
  /** The first is of all turns, and then each conversation has its own. */
  scopes: (MapSummary & { ranking: Ranking })[];
  /** By turn. */
  stored: Record<number, StoredTurn>;
  parts: Part[];
  pieces: PieceNode[];
  texts: PieceText[];
  /** How many records of the log could not be read. */
  skipped: number;
}

export interface StoredTurn extends StoredPrompt {
  headEnd: number;
  detail: TurnDetail;
  diff?: DiffView;
}

/** A diff takes a step for each block, so in a longer log only the largest misses have one. */
const MOST_DIFFS = 100;
/** A longer run of blocks with one status becomes one row. */
const LONGEST_RUN = 30;

/** A report holds nothing of the conversations outside `scope`. */
export function mapReportOf(session: Session, scope: Scope, options: ReportOptions): MapReport {
  const all = session.turns();
  const view = mapOf(all, scope);
  const conversations = view.conversations.filter(({ id }) => view.chosen === null || id === view.chosen);
  const narrower =
    conversations.length > 1 ? conversations.map(({ id }) => scopeTo(id, all, scope.allFindings, scope)) : [];
  const answers = mapAnswers(session, scope);
  const headEnds = answers.headEnds();
  const diffed = new Set(options.hasText ? worthADiff(scope.turns) : []);

  const prompts = new PromptStore(options.hasText);
  const stored: MapReport['stored'] = {};
  for (const turn of scope.turns) {
    const { n } = turn;
    const diff = diffed.has(turn) ? answers.diff({ turn: n }) : null;
    stored[n] = {
      ...prompts.add(turn),
      headEnd: headEnds[n] ?? 0,
      detail: answers.detail({ turn: n }),
      diff: diff ? abridged(diff) : undefined,
    };
  }
  const calls = callCounts(all);
  return {
    ...options,
    places: Object.fromEntries(
      Object.entries(options.places).filter(([id]) => view.findings.some((own) => own.id === id)),
    ),
    conversations,
    turns: view.turns,
    scopes: [scope, ...narrower].map((one) => ({
      ...summaryOf(all, one),
      ranking: rankParts(one.turns, calls),
    })),
    stored,
    parts: prompts.table.parts,
    pieces: prompts.pieces,
    texts: prompts.texts,
    skipped: session.skipped.length,
  };
}

function worthADiff(turns: Turn[]): Turn[] {
  if (turns.length <= MOST_DIFFS) return turns;
  const misses = turns.filter(({ lost }) => lost > 0);
  return misses.sort((a, b) => b.lost - a.lost).slice(0, MOST_DIFFS);
}

/** Without the log's place on the author's disk, and with long runs of blocks summed up. */
function abridged(view: DiffView): DiffView {
  const layers = view.layers.map((layer) => ({ ...layer, blocks: withShortRuns(layer.blocks) }));
  return { ...view, source: { file: '', line: view.source.line }, layers };
}

function withShortRuns(blocks: BlockView[]): BlockView[] {
  const runs: BlockView[][] = [];
  for (const block of blocks) {
    const run = runs.at(-1);
    if (run?.[0]?.status === block.status && !block.chunks && !run[0].chunks) run.push(block);
    else runs.push([block]);
  }
  return runs.flatMap((run) => {
    const [first] = run;
    if (!first || run.length <= LONGEST_RUN) return run;
    const tokens = run.reduce((sum, block) => sum + block.tokens, 0);
    const hasBreakpoint = run.some((block) => block.hasBreakpoint);
    return [{ ...first, label: `${count(run.length)} blocks`, preview: '', path: '', tokens, hasBreakpoint }];
  });
}
