import { count, dollars, plural } from '../format';
import type { Placement, ToolRow } from './result';

export interface ToolFacts extends Omit<ToolRow, 'recommendation' | 'reason'> {
  /** It is neither one of the provider's own tools nor the search itself. */
  isDeferrable: boolean;
  /** A model that it was sent to has tool search. */
  hasSearch: boolean;
  wasWithdrawn: boolean;
  /** Its agent's requests before each conversation's first call of it. */
  idleTurns: number;
  /** The prompt tokens that one more request before each first call would read. */
  searchTokens: number;
}

/** Deferring fewer tokens than this in all does not pay for the search tool and the risk of a failed search. */
const LEAST_DEFERRED_TOKENS = 1000;
/** A tool that arrives late is still better resident where it is called this often. */
const BUSY = { calls: 3, perTurn: 0.5 };

export function recommended(tools: ToolFacts[]): ToolRow[] {
  const idleTokens = tools.filter(paysToDefer).reduce((sum, { tokens }) => sum + tokens, 0);
  return tools.map((tool) => {
    const [recommendation, reason] = adviceOn(tool, idleTokens >= LEAST_DEFERRED_TOKENS);
    const { name, server, tokens, state, turns, calls, failedCalls, definitionChanges, presenceChanges } = tool;
    const changes = { definitionChanges, presenceChanges, changeTokens: Math.round(tool.changeTokens) };
    const figures = { tokens, state, turns, calls, failedCalls, ...changes, changeUsd: tool.changeUsd };
    return { name, server, ...figures, recommendation, reason: reason + editsOf(tool) };
  });
}

function paysToDefer(tool: ToolFacts): boolean {
  return tool.isDeferrable && tool.hasSearch && tool.tokens * tool.idleTurns > tool.searchTokens;
}

function adviceOn(tool: ToolFacts, isWorthSearch: boolean): [Placement, string] {
  const { calls, turns, tokens, idleTurns, searchTokens } = tool;
  const use = `${calls ? `Called ${times(calls)}` : 'Never called'} in ${plural(turns, 'request')}`;
  const idle = `${count(tokens * idleTurns)} tokens`;
  const balance = `carrying it until its first call takes ${idle}, and searching for it ${count(searchTokens)}`;
  const isBusy = calls >= BUSY.calls && calls >= turns * BUSY.perTurn && !paysToDefer(tool);

  if (tool.state === 'deferred') {
    return isBusy ? ['resident', `${use}; ${balance}.`] : ['deferred', `${use}, and it stays out of the prefix.`];
  }
  if (tool.presenceChanges) {
    const change = tool.wasWithdrawn ? `Came or went ${times(tool.presenceChanges)}` : 'Arrived late';
    const facts = `${change}${lossOf(tool)}. ${use}`;
    // A tool of the agent's own that is taken away marks a mode, which a search would undo.
    const isMode = tool.wasWithdrawn && !tool.server;
    return tool.isDeferrable && tool.hasSearch && !isMode && !isBusy
      ? ['deferred', `${facts}. A deferred tool can be added without a miss.`]
      : ['subset', `${facts}. Send it on every turn, and limit when it may be called.`];
  }
  if (!tool.isDeferrable) return ['resident', `${use}. Tool search does not load this kind of tool.`];
  if (!tool.hasSearch) return ['resident', `${use}. The model has no tool search on this API.`];
  if (!paysToDefer(tool)) return ['resident', `${use}; ${balance}.`];
  if (!isWorthSearch) return ['resident', `${use}, but the idle tools are too small to pay for a search tool.`];
  return ['deferred', calls ? `${use}; ${balance}.` : `${use}, which carried ${idle} for it.`];
}

function editsOf(tool: ToolFacts): string {
  if (!tool.definitionChanges) return '';
  return ` Its definition changed ${times(tool.definitionChanges)}${tool.presenceChanges ? '' : lossOf(tool)}: keep it fixed.`;
}

function lossOf({ changeTokens, changeUsd }: ToolFacts): string {
  if (!changeTokens) return '';
  return `, which ${changeUsd === null ? `lost ${count(changeTokens)} tokens` : `cost ${dollars(changeUsd)}`}`;
}

function times(amount: number): string {
  return amount === 1 ? 'once' : `${count(amount)} times`;
}
