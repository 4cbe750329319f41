import { toolName } from '../../apis/message';
import { sumUsd } from '../../cache/cost';
import { estimateBlock } from '../../cache/estimate';
import { promptSize } from '../../cache/simulator';
import { mcpServer } from '../../causes/scene';
import { isUnsafeFork } from '../../lineage/agents';
import { sameContents, type Block } from '../../model/block';
import { callsOf, isSearch } from '../../turns/tool-calls';
import type { Turn } from '../../turns/turn';
import { scaleOf } from '../sizes';
import type { Traffic } from '../traffic';
import { recommended, type ToolFacts } from './recommend';
import type { ToolRow } from './result';
import { canDefer, isOwnTool } from './support';

/** Each tool of the traffic, with its figures and what they suggest. */
export function toolTable({ counted, agents }: Traffic): ToolRow[] {
  const facts = new Map<string, ToolFacts>();
  const calls = callsOf([...counted]);
  const known = agents.map((agent) =>
    agent.filter((turn) => counted.has(turn) && !turn.prompt.missing.includes('tools')),
  );
  for (const turn of known.flat().sort((a, b) => a.n - b.n)) {
    notePresence(turn, facts);
    noteChanges(turn, facts);
  }
  for (const { name, failed } of [...calls.values()].flat()) {
    const tool = facts.get(name);
    if (tool) Object.assign(tool, { calls: tool.calls + 1, failedCalls: tool.failedCalls + Number(failed) });
  }
  for (const agent of known) {
    const names = new Set(agent.flatMap((turn) => [...toolsOf(turn).keys()]));
    const loaded = new Map<Turn | null, Set<string>>();
    for (const turn of agent) {
      const before = (!turn.reset && loaded.get(turn.parent)) || new Set<string>();
      const now = new Set([...before, ...(calls.get(turn) ?? []).map(({ name }) => name)]);
      loaded.set(turn, now);
      for (const tool of [...names].flatMap((name) => (before.has(name) ? [] : (facts.get(name) ?? [])))) {
        if (now.has(tool.name)) tool.searchTokens += promptSize(turn.cache);
        else tool.idleTurns++;
      }
    }
  }
  return recommended([...facts.values()]).sort(
    (a, b) =>
      b.changeTokens - a.changeTokens || b.tokens - a.tokens || Number(a.name > b.name) - Number(a.name < b.name),
  );
}

function toolsOf({ prompt }: Turn): Map<string, Block> {
  const tools = [...prompt.tools, ...prompt.deferred].filter(({ content }) => content.kind === 'tool');
  return new Map(tools.map((tool) => [toolName(tool), tool]));
}

function notePresence(turn: Turn, facts: Map<string, ToolFacts>): void {
  let scale: number | undefined;
  for (const [name, block] of toolsOf(turn)) {
    let tool = facts.get(name);
    if (!tool) {
      scale ??= scaleOf(turn).tools;
      const tokens = Math.round(estimateBlock(block.content, turn.rules.tokenizer) * scale);
      facts.set(name, (tool = blank(name, tokens, isOwnTool(block) && !isSearch(name))));
    }
    tool.turns++;
    tool.state = block.content.value.defer_loading === true ? 'deferred' : 'resident';
    tool.hasSearch ||= canDefer(turn);
  }
}

function noteChanges(turn: Turn, facts: Map<string, ToolFacts>): void {
  const earlier = turn.parent ?? turn.sibling;
  if (!earlier || earlier.prompt.missing.includes('tools') || isUnsafeFork(turn) || isUnsafeFork(earlier)) return;
  if ((['tools', 'deferred'] as const).every((list) => sameContents(earlier.prompt[list], turn.prompt[list]))) return;
  const [before, after] = [toolsOf(earlier), toolsOf(turn)];
  const [fault] = turn.faults;
  const blamed = fault && fault.cause !== 'tools-reordered' ? (fault.tools ?? []) : [];
  for (const tool of [...new Set([...before.keys(), ...after.keys()])].flatMap((name) => facts.get(name) ?? [])) {
    const [old, fresh] = [before.get(tool.name), after.get(tool.name)];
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
