import { toolName } from '../../apis/message';
import { compareText } from '../../base/order';
import { once } from '../../base/memoise';
import { sumUsd } from '../../cache/cost';
import { estimateBlock } from '../../cache/estimate';
import { promptSize } from '../../cache/simulator';
import { mcpServer } from '../../causes/miss-context';
import { isUnsafeFork } from '../../lineage/agents';
import type { Block } from '../../model/block';
import { canDefer } from '../../findings/means';
import { isSearch } from '../../turns/tool-calls';
import type { Turn } from '../../turns/turn';
import { loggedHeadOf } from '../logged-sizes';
import type { Traffic } from '../traffic';
import { recommended, type ToolFacts } from './recommend';
import type { ToolRow } from './result';
import { hasSameTools, isOwnTool } from './support';

/** Each tool of the traffic, with its figures and what they suggest. */
export const toolTable = once((traffic: Traffic): ToolRow[] => {
  const { counted, agents } = traffic;
  const facts = new Map<string, ToolFacts>();
  const calls = traffic.calls();
  const known = agents.map((agent) =>
    agent.filter((turn) => counted.has(turn) && !turn.prompt.missing.includes('tools')),
  );
  const turns = known.flat().sort((a, b) => a.n - b.n);
  for (const stretch of withSameTools(turns)) notePresence(stretch.first, stretch.turns, facts);
  for (const turn of turns) noteChanges(turn, facts);
  for (const { name, failed } of [...counted].flatMap((turn) => calls.get(turn) ?? [])) {
    const tool = facts.get(name);
    if (tool) Object.assign(tool, { calls: tool.calls + 1, failedCalls: tool.failedCalls + Number(failed) });
  }
  for (const agent of known) {
    const names = new Set([...new Set(agent.map(toolsOf))].flatMap((tools) => [...tools.keys()]));
    const own = [...names].flatMap((name) => facts.get(name) ?? []);
    const loaded = new Map<Turn | null, Set<string>>();
    const turnsByLoaded = new Map<Set<string>, number>();
    for (const turn of agent) {
      const before = (!turn.reset && loaded.get(turn.parent)) || new Set<string>();
      const fresh = (calls.get(turn) ?? []).map(({ name }) => name).filter((name) => !before.has(name));
      const now = fresh.length ? new Set([...before, ...fresh]) : before;
      loaded.set(turn, now);
      for (const tool of fresh.length ? own : []) {
        if (fresh.includes(tool.name)) tool.searchTokens += promptSize(turn.cache);
      }
      turnsByLoaded.set(now, (turnsByLoaded.get(now) ?? 0) + 1);
    }
    for (const [names, count] of turnsByLoaded) {
      for (const tool of own) if (!names.has(tool.name)) tool.idleTurns += count;
    }
  }
  return recommended([...facts.values()]).sort(
    (a, b) => b.changeTokens - a.changeTokens || b.tokens - a.tokens || compareText(a.name, b.name),
  );
});

function toolsOf({ prompt }: Turn): Map<string, Block> {
  return byName(prompt.deferred.length ? [...prompt.tools, ...prompt.deferred] : prompt.tools);
}

const byName = once(
  (blocks: Block[]) =>
    new Map(blocks.filter(({ content }) => content.kind === 'tool').map((tool) => [toolName(tool), tool])),
);

/** The stretches of turns in a row that have the same tools, and can all defer them or not. */
function withSameTools(turns: Turn[]): { first: Turn; turns: number }[] {
  const stretches: { first: Turn; turns: number }[] = [];
  for (const turn of turns) {
    const last = stretches.at(-1);
    if (last && hasSameTools(last.first, turn) && canDefer(last.first) === canDefer(turn)) last.turns++;
    else stretches.push({ first: turn, turns: 1 });
  }
  return stretches;
}

/** For `turns` turns that have the tools of `turn`. */
function notePresence(turn: Turn, turns: number, facts: Map<string, ToolFacts>): void {
  const hasSearch = canDefer(turn);
  for (const [name, block] of toolsOf(turn)) {
    let tool = facts.get(name);
    if (!tool) {
      const tokens = Math.round(estimateBlock(block.content, turn.rules.tokenizer) * loggedHeadOf(turn).scale.tools);
      tool = blank(name, tokens, isOwnTool(block) && !isSearch(name));
      facts.set(name, tool);
    }
    tool.turns += turns;
    tool.state = block.content.value.defer_loading === true ? 'deferred' : 'resident';
    tool.hasSearch ||= hasSearch;
  }
}

function noteChanges(turn: Turn, facts: Map<string, ToolFacts>): void {
  const earlier = turn.parent ?? turn.sibling;
  if (!earlier || earlier.prompt.missing.includes('tools') || isUnsafeFork(turn) || isUnsafeFork(earlier)) return;
  if (hasSameTools(earlier, turn)) return;
  const before = toolsOf(earlier);
  const after = toolsOf(turn);
  const [fault] = turn.faults;
  const blamed = fault && fault.cause !== 'tools-reordered' ? (fault.tools ?? []) : [];
  for (const tool of [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => facts.get(name) ?? [])) {
    const old = before.get(tool.name);
    const fresh = after.get(tool.name);
    if (!old || !fresh) tool.presenceChanges++;
    else if (old.content !== fresh.content) tool.definitionChanges++;
    tool.wasWithdrawn ||= !fresh;
    if (!blamed.includes(tool.name)) continue;
    tool.changeTokens += turn.lost / blamed.length;
    tool.changeUsd = sumUsd([tool.changeUsd, turn.wastedUsd === null ? null : turn.wastedUsd / blamed.length]);
  }
}

function blank(name: string, tokens: number, isDeferrable: boolean): ToolFacts {
  return {
    name,
    server: mcpServer(name) ?? null,
    tokens,
    state: 'resident',
    turns: 0,
    calls: 0,
    failedCalls: 0,
    definitionChanges: 0,
    presenceChanges: 0,
    changeTokens: 0,
    changeUsd: 0,
    isDeferrable,
    hasSearch: false,
    wasWithdrawn: false,
    idleTurns: 0,
    searchTokens: 0,
  };
}
