import { type Analysis } from '../analysis/analysis';
import type { BlockStore } from '../apis/block-store';
import { findingsOf, type Finding } from '../findings/findings';
import { agentsOf } from '../lineage/agents';
import type { Session } from '../session';
import { callsOf, type ToolCall } from '../turns/tool-calls';
import type { Turn } from '../turns/turn';

/** A session as it stood when a replay began. The log may grow meanwhile. */
export interface Traffic {
  turns: Turn[];
  /** The turns that the figures are about. The others are replayed too, since they warm the cache and read from it. */
  counted: Set<Turn>;
  findings: Finding[];
  /** The turns that one piece of code sent, which a fix would therefore change together. */
  agents: Turn[][];
  store: BlockStore;
  blankAnalysis: () => Analysis;
  /** The tools that each turn called. */
  calls: () => Map<Turn, ToolCall[]>;
}

/** Some turns of a session, such as one conversation, with their findings. */
export interface ChosenTurns {
  turns: Turn[];
  findings: Finding[];
}

export function trafficOf(session: Session, part?: ChosenTurns): Traffic {
  const turns = [...session.turns()];
  const counted = new Set(part?.turns ?? turns);
  const agents = [...new Set(agentsOf(turns).values())];
  let calls: Map<Turn, ToolCall[]> | undefined;
  return {
    turns,
    counted,
    findings: part?.findings ?? findingsOf(turns),
    agents,
    store: session.store,
    blankAnalysis: () => session.blankAnalysis(),
    calls: () => (calls ??= callsOf(turns)),
  };
}

export function affectedTurns(findings: Finding[]): Set<number> {
  return new Set(findings.flatMap(({ turns }) => turns));
}

/** The agents that any of the findings affected. */
export function affectedAgents({ agents }: Traffic, findings: Finding[]): Turn[][] {
  const affected = affectedTurns(findings);
  return agents.filter((agent) => agent.some(({ n }) => affected.has(n)));
}
