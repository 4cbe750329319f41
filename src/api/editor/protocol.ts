// What the editor asks of an open log and of the source, and what it gets. `src/worker` serves it from threads.
import type { JsonBytes } from '../../core/base/json-bytes';
import type { Chunk } from '../../core/diff/token-diff';
import type { CompactionWarning } from '../../core/findings/compaction-warnings';
import type { Part, RankedPart } from '../../core/parts/part';
import type { Finding } from '../../core/findings/findings';
import type { Totals } from '../../core/turns/totals';
import type { DiffView } from '../../core/view/diff-view';
import type { Overview } from '../../core/view/overview';
import type { ReplyBlock } from '../../core/view/raw';
import type { Occurrence, Direction } from '../../core/view/steps';
import type { Loadout } from '../../core/whatif/loadout/result';
import type { WhatIf } from '../../core/whatif/result';
import type { Placements } from '../../core/whatif/scenario';
import type { FoundConversation, Places } from '../../logs/discovery/conversations';
import type { Fix, Site } from '../../source/site';
import type { RenderedView } from '../../template/results';
import type { CannotTry } from '../../trial/cannot-try';

export interface LogSource {
  title: string;
  paths: string[];
  /** Patterns whose files are followed too, as they appear. */
  globs?: { patterns: string[]; places: Omit<Places, 'env'> };
  /** Where the agent's code is, if not in the workspace. */
  roots?: string[];
  isCapture?: boolean;
}

/** Two turns of the open log, or two request files. */
export type DiffTarget = { turn: number; against?: number } | { files: [string, string] };

export interface DiffPage {
  view: DiffView;
  title: string;
  /** Differs whenever the blocks do, also where a late request has given the same numbers to other turns. */
  key: string;
  /** The title of the turn's conversation, where the log has several. */
  conversation: string | null;
  /** Null for request files, which have nothing to do with the open log. */
  steps: Record<Direction, number | null> | null;
  /** By finding. */
  occurrences: Record<string, Occurrence>;
  reply: ReplyBlock[];
  /** Whether `json` has the later turn's request, and its response. */
  hasRequest: boolean;
  hasResponse: boolean;
  /** The later turn went to a self-hosted model. With its chat template, `rendered` has the text. */
  takesTemplate: boolean;
  rendered: RenderedView | null;
}

export interface SearchResult {
  /** Those of the chosen conversation come first. */
  hits: { turn: number; event: string; conversation: string; excerpt: string }[];
  /** Counts also the hits that are left out. */
  count: number;
}

export interface WhatIfPage {
  /** The title of the chosen conversation. */
  conversation: string | null;
  /** The coding agent that sent all of it, whose code the user cannot change. */
  client: string | null;
  wastedUsd: number | null;
  findings: Pick<Overview['findings'][number], 'id' | 'title' | 'client' | 'worstTurn'>[];
  whatIf: WhatIf;
  loadout: Loadout;
  warnings: CompactionWarning[];
}

/** The start of a ranking, for the sidebar. */
export interface TopParts {
  parts: RankedPart[];
  /** Counts also the parts that are left out. */
  count: number;
}

/** What the host itself needs to know of a log. */
export interface Summary {
  totals: Totals;
  /** What the sidebar shows: the chosen conversation, or else the whole log. */
  shown: { conversation: string | null; totals: Totals; latestMiss: number | null };
  /** The hit rate of the newest turns that continue another, once there are enough of them. */
  recentHitRate: number | null;
  expires: number | null;
  findings: (Omit<Finding, 'turns'> & { turnCount: number; lastTurn: number; worstTurn: number })[];
  latestMiss: number | null;
  skipped: Overview['skipped'];
}

export type LogEvent =
  | { type: 'progress'; share: number }
  | { type: 'update'; summary: Summary; overview: JsonBytes<Overview>; isComplete: boolean }
  | { type: 'savings'; savings: Record<string, string> }
  | { type: 'error'; message: string };

export interface LogApi {
  /** Resolves once the log is read to its end, and then follows it. */
  open(source: LogSource, prices: unknown, conversation?: number | null, template?: string | null): Promise<void>;
  /** Rejects where the paths hold no log. It leaves the open log alone. */
  probe(paths: string[]): Promise<void>;
  /** Scopes the overview, the steps and the replays to a conversation, or with null to the whole log. */
  choose(conversation: number | null): void;
  conversationOf(turn: number): number | undefined;
  step(from: number | null, step: Direction): number | null;
  search(text: string): SearchResult;
  close(): void;
  setPrices(prices: unknown): Promise<void>;
  diff(target: DiffTarget): Promise<{ title: string; page: JsonBytes<DiffPage> }>;
  chunks(target: DiffTarget, blocks: number[]): Promise<JsonBytes<Record<number, Chunk[]>>>;
  blocksWith(target: DiffTarget, text: string): Promise<number[]>;
  texts(target: DiffTarget): Promise<{ title: string; before: string; after: string }>;
  /** The later turn's request or response. Null where the log does not hold it. */
  json(target: DiffTarget, side: 'request' | 'response'): Promise<{ turn: number; text: string | null }>;
  choices(): { n: number; label: string; description: string }[];
  /** Undefined where another conversation was chosen meanwhile. */
  whatIf(): Promise<JsonBytes<WhatIfPage> | undefined>;
  /** Makes the replays put each finding's reminder where its fix would. */
  place(placements: Placements): void;
  /** The files and folders that are read, with the matches of the patterns so far. */
  paths(): string[];
  /** Without `paths`, exports the open log. */
  exportLog(file: string, paths?: string[]): Promise<number>;
  /** Of the chosen conversation. */
  topParts(): TopParts;
  /** Reads a log other than the open one. */
  totals(path: string, prices: unknown): Promise<Totals>;
  discover(places: Places): Promise<FoundConversation[]>;
}

/** Start line, start character, end line and end character, counted from 0. */
export type EditorRange = [number, number, number, number];

export interface Place {
  file: string;
  range: EditorRange;
}

/** A line of code with a fault: from lint, from traffic, or from both. */
export interface SourceMark extends Place {
  site: Site;
  related: (Place & { message: string })[];
  /** The finding that traffic ties to this line. */
  finding?: string;
  /** Lint and traffic agree on the line, or traffic names no other. */
  isCertain: boolean;
}

export interface SourceMarks {
  marks: SourceMark[];
  /**
   * For each open finding: its likeliest line, if the workspace has one, and the fix that is on offer.
   * A finding counts as open for as long as lint warns of its line.
   */
  blamed: Record<string, { mark?: SourceMark; fix?: Pick<Fix, 'placement'> }>;
}

/** What the light bulb lists for a mark. */
export interface Offers {
  fixes: Pick<Fix, 'id' | 'title'>[];
  hasAdvice: boolean;
  canPoint: boolean;
}

/** A digest of each file that a proof is about, by its path. */
export type Coverage = Record<string, string>;

/** Why a trial gave no verdict. */
export interface TrialRefusal {
  reason: CannotTry['reason'] | 'stopped';
  message: string;
}

export interface SourceApi {
  open(roots: string[]): Promise<void>;
  cancel(): void;
  /** Without `text`, the file is read from disk. Says whether any source has changed. */
  update(files: { file: string; text?: string }[]): Promise<boolean>;
  marks(
    findings: Pick<Finding, 'id' | 'evidence' | 'fixed'>[],
    withLint: boolean,
    openFiles?: string[],
  ): Promise<SourceMarks>;
  /** For a site of the last marks. */
  offers(site: Site): Promise<Offers>;
  /** Where a tool or a section is written, if exactly one place fits. `text` is the part as it was sent. */
  locatePart(part: Part, text: string): Promise<Place | undefined>;
  /** Covers the program that these files belong to, or all code where none of them is here. */
  cover(files: string[]): Promise<Coverage>;
  /** Whether each covered file is as it was. */
  isUnchanged(coverage: Coverage): Promise<boolean>;
}

export type SourceEvent = { type: 'progress'; share: number };
