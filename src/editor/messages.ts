// The typed messages between the extension host and its webviews.
import type { Advice } from '../capture/clients';
import type { Comparison } from '../core/compare/comparison';
import type { Chunk } from '../core/diff/token-diff';
import type { CauseId } from '../core/model/evidence';
import type { Outcome } from '../core/model/outcome';
import type { Totals } from '../core/turns/totals';
import type { Overview } from '../core/view/overview';
import type { Direction } from '../core/view/steps';
import type { RunProgress } from '../trial/options';
import type { TrialPlan } from '../trial/plan';
import type { JsonBytes } from '../core/base/json-bytes';
import type { DiffPage, TrialRefusal, TopParts, WhatIfPage } from '../api/editor/protocol';
import type { ChoiceView } from '../api/editor/choice-view';
import type { Topic } from './manual';

/** What is known of a finding beyond the log. */
export interface FindingExtras {
  /** Such as `prompt.ts:12`. Null where the text is not in the workspace, and absent until the search is done. */
  place?: string | null;
  /** It has no line until the user gives the model's chat template. */
  needsTemplate?: boolean;
  /** The source still has the cause, even if a later run did not. */
  isOpen?: boolean;
  /** Its line was there, and has been changed since. */
  isEdited?: boolean;
  /** What is known of the source as it stands. */
  result?: FixResult;
  hasFix?: boolean;
  saving?: string;
}

/** `untried`: a fix was applied without a trial. `failed`: a trial did not prove the code. */
export type FixResult = { state: 'untried' | 'failed' } | ProvenFix;

export interface ProvenFix {
  state: 'proven';
  losesText: boolean;
  hitRateBefore: number | null;
  hitRateAfter: number | null;
  /** The causes of what else the trial found. */
  otherCauses: CauseId[];
  /** What the user had to give it. */
  inputs: TrialInput[];
}

export interface SidebarState {
  title: string;
  /** Tells one log from another. */
  key: string;
  isDeleted: boolean;
  isLoading: boolean;
  /** More turns are likely to come. */
  isLive: boolean;
  /** A folder is open, in which the agent's code may be. */
  hasFolder: boolean;
  /** Set while the log is the live capture: what may keep its first request away, and whether any program has run. */
  waiting: (Advice & { hasRun: boolean }) | null;
  expires: number | null;
  extras: Record<string, FindingExtras>;
}

/** A conversation that a coding agent had in this workspace. */
export interface AgentLog {
  id: string;
  title: string;
  client: string;
  /** Epoch milliseconds. */
  modified: number;
  /** Null until the log has been read. */
  totals: Totals | null;
  isOpen: boolean;
}

export type ToSidebar =
  | { type: 'state'; state: SidebarState | null }
  | { type: 'overview'; overview?: JsonBytes<Overview> }
  | { type: 'selected'; turn: number | null }
  | { type: 'parts'; parts: TopParts | null }
  | { type: 'agentLogs'; logs: AgentLog[] };

export type ToDiffPanel =
  | { type: 'page'; page: JsonBytes<DiffPage> }
  | { type: 'sentFrom'; place: string | null }
  | { type: 'chunks'; key: string; chunks: JsonBytes<Record<number, Chunk[]>> }
  | { type: 'find'; text: string }
  | { type: 'found'; key: string; text: string; blocks: number[] }
  | { type: 'split'; isSplit: boolean }
  | { type: 'extras'; extras: Record<string, FindingExtras> };

export type ToWhatIfPanel =
  { type: 'page'; page?: JsonBytes<WhatIfPage> } | { type: 'extras'; extras: Record<string, FindingExtras> };

/** The finding that a chooser or a verdict is about. */
export interface Heading {
  title: string;
  /** Such as `prompt.ts:12`. */
  place: string | null;
  facts: string[];
  /** What the sidebar shows, which a trial's figures are held against. Null where only lint sees the finding. */
  sidebar: Pick<Totals, 'turns' | 'hitRate' | 'usd' | 'output' | 'basis'> | null;
}

/** What the user can give a trial. The editor asks for it, never a webview. */
export type TrialInput = 'command' | 'build' | 'driver';

export type TrialView =
  | { step: 'idle' | 'planning' | 'untrusted' | 'no-traffic' | 'no-folder' }
  | {
      step: 'consent';
      plan: TrialPlan;
      /** The plan's command, as a shell would take it. */
      commandLine: string;
      origin: 'capture' | 'command' | 'driver';
      /** The user sends the questions. */
      isInteractive: boolean;
      acceptsLoss: boolean;
    }
  | { step: 'running'; mostRuns: number; run: RunProgress | null; isStopping: boolean }
  | ({ step: 'refused' } & TrialRefusal);

export interface ToChooser {
  heading: Heading;
  /** Null while they are worked out. */
  choices: ChoiceView[] | null;
  selected: string | null;
  /** The choices that a trial is to try. */
  ticked: string[];
  /** The choice that the code now holds. */
  applied: string | null;
  /** The code is neither as the choices found it, nor as one of them left it. */
  isOutdated: boolean;
  trial: TrialView;
}

export interface ToVerdictPanel {
  heading: Heading;
  outcome: Outcome | null;
  /** The code has changed since the trial. */
  isOutdated: boolean;
  trial: TrialView;
}

export interface ToComparePanel {
  comparison: Comparison;
  /** One for each run. */
  names: string[];
}

/** A webview can ask for these and nothing else. None names a file or a command. */
export type FromWebview =
  | { type: 'ready' }
  | { type: 'plan' | 'run' | 'stop' | 'dismiss' | 'showOutput' | 'sendByHand' | 'acceptLoss' }
  | { type: 'manageTrust' | 'capture' | 'openFolder' }
  | { type: 'give'; input: TrialInput }
  | { type: 'select' | 'apply' | 'openDiff'; choice: string }
  | { type: 'tick'; choice: string; isTicked: boolean }
  | { type: 'undo' | 'refresh' | 'showLine' | 'showRecipe' | 'tryApplied' | 'keepFixed' }
  | { type: 'chooseTemplate' }
  | { type: 'showTemplate'; line: number | undefined }
  | { type: 'selectTurn'; turn: number; shownConversation: number | null }
  | { type: 'explainTurn'; turn: number }
  | { type: 'showTurn'; turn: number; against?: number }
  | { type: 'showMap'; part?: string; showsShapes?: boolean }
  | { type: 'watchParts' | 'watchAgentLogs'; isWatching: boolean }
  | { type: 'openAgentLog'; id: string }
  | { type: 'search' | 'setPrices' }
  | { type: 'showCode' | 'fix' | 'verify' | 'addTest'; finding: string }
  | { type: 'showTopic'; topic: Topic }
  | { type: 'showCause'; cause: CauseId }
  | { type: 'showSkipped'; index: number }
  | { type: 'focus'; hasFocus: boolean }
  | { type: 'step'; step: Direction }
  | { type: 'choose'; conversation: number | null }
  | { type: 'chunks'; key: string; blocks: number[] }
  | { type: 'find'; key: string; text: string }
  | { type: 'split'; isSplit: boolean }
  | { type: 'openJson'; side: 'request' | 'response' }
  | { type: 'textDiff' | 'useProxy' | 'showSender' | 'swap' };
