import type { CauseId, Placement } from '../core/model/evidence';
import type { PromptLayer } from '../core/model/exchange';
import type { Loss } from '../core/model/loss';

/** A stretch of a source file. Offsets are UTF-16 indexes into the file's text. */
export interface Span {
  /** Absolute path. */
  file: string;
  start: number;
  end: number;
  /** The line of `start`, counting from 1. */
  line: number;
}

/** The gravest first. */
export const SEVERITIES = ['warning', 'info', 'hint'] as const;

/** A place in the code that breaks the cache, found by lint or by blame. Plain data: it crosses threads. */
export interface Site extends Span {
  cause: CauseId;
  message: string;
  severity: (typeof SEVERITIES)[number];
  /** The trail to the prompt is in doubt. Lint shows nothing, and only traffic can lead here. */
  isGuess?: boolean;
  /** The other steps between where the value is born and where it enters the prompt. */
  related: (Span & { message: string })[];
  /**
   * For changing text: where the value enters the fixed text of the prompt. It is the expression in a template, f-string
   * or `+` chain, a placeholder with its braces, or else the argument or list item that follows its label.
   */
  hole?: Span;
  /** For changing text: the part of the request that it is in. */
  layer?: PromptLayer;
  /** Where `hole` is a placeholder: the expression that is passed for it. */
  filler?: Span;
}

export interface Edit {
  file: string;
  start: number;
  end: number;
  text: string;
  /** The file is new, and this is all of it. */
  creates?: boolean;
}

/** One way to cure a site. Where the user has a choice, each choice is a fix of its own. */
export interface Fix {
  /** Unique among the fixes for one site, and the same each time. `fix --edit` takes it. */
  id: string;
  title: string;
  /** What the user should know before accepting, in a sentence or two. The refactor preview shows it. */
  note: string;
  edits: Edit[];
  /** `fix` applies an edit with a loss only when the user chooses it. */
  loss?: Loss;
  /** It cannot break a working program or raise its bill, so `lint --fix` applies it untried. */
  isSafe?: boolean;
  /** Where a reminder goes. */
  placement?: Placement;
}

export interface RemedyOptions {
  /** The request that the user has pointed at. */
  call?: Span;
  dyed?: Dyed;
}

/** What a run with `dyeFor`'s edits has shown of the places that may make the user's message, by their ids. */
export interface Dyed {
  /** Their text was in the newest message of a request. */
  newest: string[];
  /** Their text was in the history. */
  older: string[];
  /** Their text was in the requests of another agent. */
  elsewhere: string[];
  hasHistory: boolean;
}

export interface Remedies {
  /** In order of preference. */
  fixes: Fix[];
  /** Where no edit is safe: why not, and the exact lines to add by hand. */
  advice?: { reason: string; code?: string; language?: string };
  /** It is not known which request sends the text, and the user may point at it. */
  canPoint?: boolean;
}
