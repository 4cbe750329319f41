import type { PromptLayer, Source } from './exchange';

export const CAUSE_IDS = [
  'dynamic-value',
  'system-changed',
  'system-hoisted',
  'lines-reordered',
  'key-order',
  'tool-set-changed',
  'tools-reordered',
  'tool-edited',
  'history-trimmed',
  'history-rewritten',
  'reminder-dropped',
  'reply-altered',
  'template-rewrote',
  'unsafe-fork',
  'model-changed',
  'route-changed',
  'params-changed',
  'cache-key-changed',
  'expired',
  'evicted',
  'caching-off',
  'no-breakpoint',
  'breakpoint-misplaced',
  'breakpoint-invalid',
  'unread-write',
  'below-minimum',
  'lookback-exceeded',
  'concurrent-write',
  'unexplained',
] as const;

export type CauseId = (typeof CAUSE_IDS)[number];

/** These come from timing or from a choice of the user's, so a run without one proves nothing about the code. */
export const BY_CHANCE: CauseId[] = [
  'expired',
  'evicted',
  'unexplained',
  'system-hoisted',
  'below-minimum',
  'model-changed',
  'route-changed',
  'concurrent-write',
];

export type Api = 'anthropic' | 'openai-responses' | 'openai-chat' | 'gemini' | 'converse';

/** A change inside one string, widened to the whole value, with the fixed text on both sides of it. */
export interface TextChange {
  /** Up to 400 characters that are the same in both turns and end where the value starts. */
  left: string;
  before: string;
  after: string;
  /** Up to 400 characters that are the same in both turns and start where the value ends. */
  right: string;
}

/** A stored reminder stays where it was first sent. A trailing one ends one request, and is gone from the next. */
export type Placement = 'stored' | 'trailing';

export interface ReminderAdvice {
  /** Why a trailing reminder would harm these requests, as a sentence. */
  trailingHarm?: string;
}

/** How much of a request the next one sends again. `system` is the tools and the system prompt alone. */
export type RepeatedPart = 'all' | 'all-but-last-message' | 'system';

export interface Repeat {
  part: RepeatedPart;
  /** Later turns continue some of these requests, and so read a marker at their end. */
  isContinued?: boolean;
  /** The user's frames that sent these requests, innermost first. Empty where the log has none. */
  stack: Source[];
}

/** What traffic shows about one fault: all that is needed to look for its line of code. */
export interface Evidence {
  cause: CauseId;
  api: Api;
  model: string | null;
  /** Where the fault lies. A leading system message of a chat request counts as `system`. */
  layer: PromptLayer | 'params' | null;
  /**
   * The changed text. For text that was only added or removed, such as a dropped reminder or the system prompt of an
   * unsafe fork, the other of `before` and `after` is empty.
   */
  change?: TextChange;
  /** The tools that were added, removed, moved or edited. */
  tools?: string[];
  /** The request parameter that changed, such as `prompt_cache_key` or `reasoning.effort`. */
  param?: string;
  /** The lines that sent the affected requests, where the capture recorded them. */
  sentFrom?: Source[];
  /** The distinct stacks of the user's frames under those requests, each innermost first. */
  stacks?: Source[][];
  /** What this traffic says of a reminder. Only for changing text in the tools or the system prompt. */
  reminder?: ReminderAdvice;
  /** What the affected requests repeat, for each way that they were sent. A marker belongs at the end of that. */
  repeats?: Repeat[];
  /** Tells whether some source code is the agent that sent the request at all. */
  agent?: {
    /** A client whose code is not the user's, such as Claude Code. */
    client?: string;
    /** The start of the system prompt. */
    system: string;
    tools: string[];
  };
}

/** Whether the engine dropped the history to fit its context, so that the cure is a parameter and no window in the code. */
export function isTrimmedByEngine(evidence: Evidence | undefined): boolean {
  return evidence?.cause === 'history-trimmed' && evidence.layer === 'params';
}
