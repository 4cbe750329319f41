import type { Call } from '../apis/call';
import type { Price, Split } from '../cache/cost';
import type { Simulation } from '../cache/simulator';
import type { Mismatch } from '../diff/mismatch';
import type { Fault } from '../model/fault';
import type { Param, Prompt } from '../model/prompt';
import type { Rules } from '../providers/provider';

export type Verdict = 'first' | 'hit' | 'miss' | 'reset' | 'uncached' | 'failed' | 'unknown';

/** `invisible`: nothing that the model sees. `subset`: only which tools may be called. */
export type ToolChange = 'invisible' | 'subset' | 'definitions';

/** Where dollars come from: the costs that the log states, the user's own prices, or list prices. */
export type Pricing = 'logged' | 'own' | 'list';

export interface Excuse {
  /**
   * `lapsed`: their entry had expired. `own-key`: the turn has a cache key of its own. `first-repeat`: nothing showed
   * that they recur. `replaced`: the history was pruned.
   */
  reason: 'lapsed' | 'own-key' | 'first-repeat' | 'replaced';
  tokens: number;
}

/** A stretch of a conversation with one tool table and one system prompt. */
export interface Epoch {
  /** Counts from 1 along a conversation. */
  n: number;
  /** Digests, or null where the log lacks the layer. */
  tools: string | null;
  system: string | null;
  toolChange: ToolChange | null;
}

/** How a request relates to the earlier ones. */
export interface Link {
  parent: Turn | null;
  /** How many of the request's message blocks retell the parent's. The rest are new. */
  retoldBlocks: number;
  /** The parent's history was replaced by a summary. */
  reset: boolean;
}

/** A request that has been through the simulator. */
export interface Simulated extends Link {
  n: number;
  call: Call;
  prompt: Prompt;
  rules: Rules;
  /** The prompt's parameters as the cache sees them. */
  params: Param[];
  cache: Simulation;
}

export interface Turn extends Simulated {
  verdict: Verdict;
  /** For a turn with no parent: the turn whose tools and system prompt it could have shared, but for a fault. */
  sibling: Turn | null;
  mismatch: Mismatch | null;
  /** The cause first, then the faults that hide behind it. */
  faults: Fault[];
  /** Tokens that a hit would have read and this turn did not. */
  lost: number;
  /** Tokens that it paid to write and that nothing read, where a finding blames that. */
  unreadWrite: number;
  /** Tokens that it could have read, and why that is no fault. */
  excuse: Excuse | null;
  /** Billed where the log has usage, and otherwise simulated. */
  split: Split;
  price: Price | null;
  pricing: Pricing;
  usd: number | null;
  wastedUsd: number | null;
  epoch: Epoch;
  /** A later turn has this one as its parent. */
  continued: boolean;
}

/** Changes what a turn was found to be, once later turns show more. */
export type Revise = (turn: Turn, changes: Partial<Turn>) => void;

/** The turn that opened the history which this one continues. */
export function firstTurnOf(turn: Turn): Turn {
  let first = turn;
  while (first.parent) first = first.parent;
  return first;
}
