import type { BlockStore } from '../apis/block-store';
import type { PriceOverrides } from '../cache/prices';
import { findingsOf, type Finding } from '../findings';
import { agentsOf } from '../lineage/agents';
import type { Session } from '../session';
import type { Turn } from '../turn';
import { findingsWithin } from '../view/scope';

/** A session as it stood when a replay began. The log may grow meanwhile. */
export interface Traffic {
  turns: Turn[];
  /** The turns that the figures are about. The others are replayed too, since all share one cache. */
  counted: Set<Turn>;
  findings: Finding[];
  /** The turns that one piece of code sent, which a fix would therefore change together. */
  agents: Turn[][];
  store: BlockStore;
  prices: PriceOverrides;
}

/** `part` is the turns to count, such as one conversation. */
export function trafficOf(session: Session, part = session.turns()): Traffic {
  const all = session.turns();
  const turns = all.slice(0, part.at(-1)?.n);
  const counted = new Set(part);
  const findings = findingsOf(all);
  return {
    turns,
    counted,
    findings: part === all ? findings : findingsWithin(counted, all, findings),
    agents: [...new Set(agentsOf(turns).values())],
    store: session.store,
    prices: session.prices,
  };
}

export function struckTurns(findings: Finding[]): Set<number> {
  return new Set(findings.flatMap(({ turns }) => turns));
}

/** The agents that any of the findings struck. */
export function struckAgents({ agents }: Traffic, findings: Finding[]): Turn[][] {
  const struck = struckTurns(findings);
  return agents.filter((agent) => agent.some(({ n }) => struck.has(n)));
}
