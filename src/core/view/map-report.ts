// All that a report's page needs, since it has no log to ask.
import { count } from '../base/format';
import type { Finding } from '../findings/findings';
import { callCounts, rankParts } from '../parts/ranking';
import type { Part, Ranking } from '../parts/part';
import type { Session } from '../session';
import type { Turn } from '../turns/turn';
import type { BlockView, DiffView } from './diff-view';
import { mapOf, summaryOf, type MapSummary, type MapView } from './map';
import { mapAnswers } from './map-answers';
import type { TurnDetail } from './map-detail';
import { layoutOf, PartTable, textsOf, type PieceText, type Sized, type TurnLayout } from './map-layout';
import { addPieces, NO_PIECE, type PieceNode, type StoredPiece } from './map-pieces';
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

export interface StoredTurn extends Omit<TurnLayout, 'head' | 'messages'> {
  /** The last piece of each list, in `pieces`. */
  head: number;
  messages: number;
  headEnd: number;
  detail: TurnDetail;
  diff?: DiffView;
}

/** A diff takes a step for each block, so in a longer log only the largest misses have one. */
const MOST_DIFFS = 100;
/** Of a longer run of blocks with one status, the rest become one row. */
const LONGEST_RUN = 30;

/** A report holds nothing of the conversations outside `scope`. `findings` are those of the whole log. */
export function mapReportOf(session: Session, scope: Scope, findings: Finding[], options: ReportOptions): MapReport {
  const all = session.turns();
  const view = mapOf(all, scope);
  const conversations = view.conversations.filter(({ id }) => view.chosen === null || id === view.chosen);
  const narrower = conversations.length > 1 ? conversations.map(({ id }) => scopeTo(id, all, findings, scope)) : [];
  const answers = mapAnswers(session, scope, findings);
  const headEnds = answers.headEnds();
  const diffed = new Set(options.hasText ? worthADiff(scope.turns) : []);

  const prompts = new PromptStore(options.hasText);
  const stored: MapReport['stored'] = {};
  for (const turn of scope.turns) {
    const { n } = turn;
    const diff = diffed.has(turn) ? answers.diff({ turn: n }) : null;
    stored[n] = {
      ...prompts.add(turn, stored[turn.parent?.n ?? n - 1]),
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

class PromptStore {
  readonly table = new PartTable();
  readonly pieces: PieceNode[] = [];
  readonly texts: PieceText[] = [];
  private readonly numbers = new Map<string, number>();

  constructor(private readonly hasText: boolean) {}

  add(turn: Turn, similar: StoredTurn | undefined): Omit<StoredTurn, 'headEnd' | 'detail'> {
    const { head, messages, ...marks } = layoutOf(turn, this.table);
    const texts = this.hasText ? textsOf(turn) : [];
    const withTexts = (list: Sized[], first: number): StoredPiece[] =>
      list.map(([part, size], index) => [part, size, this.numberOf(texts[first + index] ?? null)]);
    return {
      ...marks,
      head: addPieces(this.pieces, withTexts(head, 0), similar?.head ?? NO_PIECE),
      messages: addPieces(this.pieces, withTexts(messages, head.length), similar?.messages ?? NO_PIECE),
    };
  }

  private numberOf(piece: PieceText | null): number | null {
    if (piece === null) return null;
    const number = this.numbers.get(piece.text) ?? this.texts.length;
    this.numbers.set(piece.text, number);
    this.texts[number] = piece;
    return number;
  }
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
