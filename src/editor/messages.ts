// The typed messages between the extension host and its webviews.
import type { Advice } from '../capture/clients';
import type { Comparison } from '../core/compare/comparison';
import type { Chunk } from '../core/diff/token-diff';
import type { CauseId } from '../core/model/evidence';
import type { Overview } from '../core/view/overview';
import type { Step } from '../core/view/steps';
import type { DiffPage, JsonBytes, PlacedFix, WhatIfPage } from '../worker/protocol';

/** What is known of a finding beyond the log. */
export interface FindingExtras {
  /** Such as `prompt.ts:12`. Null where the text is not in the workspace, and absent until the search is done. */
  place?: string | null;
  /** The source still has the fault, even if a later run did not. */
  isOpen?: boolean;
  /** Its line was there, and has been changed since. */
  isEdited?: boolean;
  /** A replay on the source as it stands did not show it. */
  isVerified?: boolean;
  hasFix?: boolean;
  saving?: string;
}

export interface SidebarState {
  title: string;
  /** Tells one log from another. */
  key: string;
  isDeleted: boolean;
  isLoading: boolean;
  /** Set while the log is the live capture: what may keep its first request away. */
  waiting: Advice | null;
  expires: number | null;
  selected: number | null;
  extras: Record<string, FindingExtras>;
}

export type ToSidebar = { type: 'state'; state: SidebarState } | { type: 'overview'; overview?: JsonBytes<Overview> };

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

export type ToFixPanel = Pick<PlacedFix, 'title' | 'note' | 'doubt' | 'files'> & { saving: string | undefined };

export interface ToComparePanel {
  comparison: Comparison;
  /** One for each run. */
  names: string[];
  canAddTest: boolean;
}

/** A webview can ask for these and nothing else. None names a file or a command. */
export type FromWebview =
  | { type: 'ready' }
  | { type: 'apply' | 'discard' | 'addTest' }
  | { type: 'showTurn'; turn: number }
  | { type: 'showCode' | 'fix' | 'verify' | 'brief'; finding: string }
  | { type: 'showCause'; cause: CauseId }
  | { type: 'showSkipped'; index: number }
  | { type: 'focus'; hasFocus: boolean }
  | { type: 'step'; step: Step }
  | { type: 'choose'; conversation: number | null }
  | { type: 'chunks'; key: string; blocks: number[] }
  | { type: 'find'; key: string; text: string }
  | { type: 'split'; isSplit: boolean }
  | { type: 'textDiff' | 'useProxy' | 'showSender' | 'swap' };
