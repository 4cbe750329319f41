/** The tools of a log, and three ways to lay them out. docs/whatif.md describes each field. */
export interface Loadout {
  /** The costliest changes first, then the largest. Empty where the log holds no tools. */
  tools: ToolRow[];
  /** `sent` (the traffic as it was, simulated), then A, B and C. Empty where `tools` is. */
  layouts: ToolLayout[];
  observed: Observed;
  summary: string;
  caveats: string[];
}

/** `subset`: always in the list, and callable only on some turns. */
export type ToolPlacement = 'resident' | 'deferred' | 'subset';

export interface ToolRow {
  name: string;
  server: string | null;
  tokens: number;
  /** As it was last sent. */
  state: 'resident' | 'deferred';
  /** It is the agent's own, and its model has tool search. */
  canDefer: boolean;
  /** The requests that carried it. */
  turns: number;
  calls: number;
  failedCalls: number;
  definitionChanges: number;
  presenceChanges: number;
  /** The loss of the turns whose cause names this tool, shared equally where it names several. */
  changeTokens: number;
  changeUsd: number | null;
  recommendation: ToolPlacement;
  reason: string;
}

export interface ToolLayout {
  id: 'sent' | 'A' | 'B' | 'C';
  title: string;
  /** What the layout is on this traffic, or why it has no figures. */
  note: string;
  figures: LayoutFigures | null;
}

export interface LayoutFigures {
  /** The tokens of the first request that has tools. */
  firstRequest: number;
  read: number;
  written: number;
  searches: number;
  misses: number;
  usd: number | null;
}

/** What the log shows, and no replay can predict. */
export interface Observed {
  calls: number;
  failedCalls: number;
  searches: number;
  /** The median over the requests with tools. Null where the log has no such times. */
  firstByteMs: number | null;
  summary: string;
}
