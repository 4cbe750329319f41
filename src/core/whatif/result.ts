import type { Placement } from '../model/evidence';
import type { Totals } from '../turns/totals';

export type ScenarioId =
  | 'move-to-reminder'
  | 'sort-tools'
  | 'stable-tools'
  | 'defer-tools'
  | 'safe-fork'
  | 'place-breakpoints'
  | 'longer-ttl'
  | 'keep-alive'
  | 'stay-on-model'
  | 'all';

/** The output of `whatif --json`, less the loadout and the warnings. docs/whatif.md describes each field. */
export interface WhatIf {
  version: 1;
  /** What the traffic cost, as `report` gives it. Savings are stated against this. */
  billUsd: number | null;
  pricing: Totals['pricing'];
  /** The traffic as it was sent, with the report's own figures. */
  baseline: ReplayFigures;
  /** The largest saving first, and `all` last. */
  scenarios: ScenarioResult[];
  savings: Saving[];
  fidelity: Fidelity;
}

export interface ReplayFigures {
  usd: number | null;
  misses: number;
  requests: number;
  prompt: number;
  read: number;
  written: number;
  hitRate: number | null;
}

export interface ScenarioResult extends ReplayFigures {
  id: ScenarioId;
  title: string;
  /** Negative where the change costs more. */
  savedUsd: number | null;
  /** The bill less the saving. Null where a price is unknown, or the simulator is not reliable on this log. */
  billUsd: number | null;
  /** How many fewer tokens are billed at more than the rate of a read. */
  savedTokens: number;
  /** The tokens of the reminders and searches that it puts into the history, each counted once. */
  addedTokens: number;
  /** Such as "would have saved $1.62 of $2.10". */
  summary: string;
  assumes: string;
  /** The client, such as Claude Code, whose makers alone could make the change. `all` leaves such changes out. */
  client: string | null;
  /** The ids of the findings that it cures. */
  cures: string[];
  /** The scenarios that it consists of: itself, except for `all`. */
  includes: ScenarioId[];
}

/** What mending one finding would have saved. */
export interface Saving {
  finding: string;
  scenario: ScenarioId;
  /** With every other finding left as it is. */
  savedUsd: number | null;
  /** Where other findings affect the same turns, and mending them too saves more. */
  together: { findings: string[]; savedUsd: number | null } | null;
  summary: string;
  /** For a reminder: the summary with either placement. */
  placements: Record<Placement, string> | null;
}

/** How well a replay of the traffic as sent reproduces the log's bills. */
export interface Fidelity {
  billedTurns: number;
  /** Billed turns whose simulated read is the billed one, within the provider's granularity or 5% of the prompt. */
  matchedTurns: number;
  /** Both over the billed turns. Null where there is none, or a price is unknown. */
  billedUsd: number | null;
  simulatedUsd: number | null;
  /** The share of the cost that bill and simulation have in common, turn by turn. Null with no billed turn. */
  reproduced: number | null;
  /** Where this is false, no sentence states a saving. */
  isReliable: boolean;
  summary: string;
}
