import { count, dollars, plural } from '../../base/format';
import type { ToolPlacement, ToolRow } from './result';

export interface ToolFacts extends Omit<ToolRow, 'canDefer' | 'recommendation' | 'reason'> {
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
/** Fewer calls than this in a whole log do not show that one of the agent's own tools is rarely needed. */
const LEAST_CALLS = 10;
/** A tool that arrives late is still better resident where it is called this often. */
const BUSY = { calls: 3, perTurn: 0.5 };

export function recommended(tools: ToolFacts[]): ToolRow[] {
  const idleTokens = tools.filter(paysToDefer).reduce((sum, { tokens }) => sum + tokens, 0);
  const log = {
    isWorthSearch: idleTokens >= LEAST_DEFERRED_TOKENS,
    calls: tools.reduce((sum, { calls }) => sum + calls, 0),
  };
  return tools.map((tool) => {
    const [recommendation, reason] = adviceOn(tool, log);
    const { name, server, tokens, state, turns, calls, failedCalls, definitionChanges, presenceChanges } = tool;
    const changes = { definitionChanges, presenceChanges, changeTokens: Math.round(tool.changeTokens) };
    const figures = { tokens, state, turns, calls, failedCalls, ...changes, changeUsd: tool.changeUsd };
    const canDefer = tool.isDeferrable && tool.hasSearch;
    return { name, server, ...figures, canDefer, recommendation, reason: reason + editsOf(tool) };
  });
}

function paysToDefer(tool: ToolFacts): boolean {
  return tool.isDeferrable && tool.hasSearch && tool.tokens * tool.idleTurns > tool.searchTokens;
}

function adviceOn(tool: ToolFacts, log: { isWorthSearch: boolean; calls: number }): [ToolPlacement, string] {
  const { isWorthSearch } = log;
  const { calls, turns, tokens, idleTurns, searchTokens } = tool;
  const use = `${calls ? `Called ${times(calls)}` : 'Never called'} in ${plural(turns, 'request')}`;
  const idle = `${count(tokens * idleTurns)} tokens`;
  const balance = `${idleTurns ? `idle, it took ${idle}` : 'it is needed at once'}, and searching for it would read ${count(searchTokens)} tokens`;
  const isBusy = calls >= BUSY.calls && calls >= turns * BUSY.perTurn && !paysToDefer(tool);

  if (tool.state === 'deferred') {
    return isBusy ? ['resident', `${use}; ${balance}.`] : ['deferred', `${use}, and it stays out of the prefix.`];
  }
  if (tool.presenceChanges) {
    const change = tool.wasWithdrawn ? `Added or removed ${times(tool.presenceChanges)}` : 'Arrived late';
    const facts = `${change}${lossOf(tool)}. ${use}`;
    // A tool of the agent's own that is taken away marks a mode, which a search would undo.
    const isMode = tool.wasWithdrawn && !tool.server;
    // A server that connects late leaves no choice of sending its tools from the start.
    const isLate = tool.server ? tool.hasSearch && !isBusy : isWorthSearch && paysToDefer(tool);
    return isLate && !isMode
      ? ['deferred', `${facts}. A tool that is loaded on demand can be added without a miss.`]
      : ['subset', `${facts}. Send it on every turn, and limit when it may be called.`];
  }
  if (!tool.isDeferrable) return ['resident', `${use}. Tool search does not load this kind of tool.`];
  if (!tool.hasSearch) return ['resident', `${use}. The model has no tool search on this API.`];
  if (!paysToDefer(tool)) return ['resident', `${use}; ${balance}.`];
  if (!isWorthSearch) return ['resident', `${use}, but the idle tools are too small to pay for a search tool.`];
  if (!tool.server && log.calls < LEAST_CALLS) {
    return [
      'resident',
      `${use}, but a log with ${plural(log.calls, 'tool call')} cannot show that it is rarely needed.`,
    ];
  }
  return ['deferred', calls ? `${use}; ${balance}.` : `${use}, where it took ${idle}.`];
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
