import type { Turn } from '../turns/turn';

/** For each turn, all the turns that the same piece of code sent, which a fix would therefore change together. */
export function agentsOf(turns: Turn[]): Map<Turn, Turn[]> {
  const agents = new Map<Turn, Turn[]>();
  const byHead = new Map<string, Turn[]>();
  // A request that only opens a connection has no prompt to rewrite.
  for (const turn of turns.filter(({ verdict, cache }) => verdict !== 'failed' && cache.sizes.length > 0)) {
    const head = headOf(turn);
    const relative = isUnsafeFork(turn) ? null : (turn.parent ?? turn.sibling);
    const agent = (relative && agents.get(relative)) ?? byHead.get(head) ?? [];
    agent.push(turn);
    agents.set(turn, agent);
    byHead.set(head, agent);
  }
  return agents;
}

/** Equal for turns with the same tools and system prompt. */
export function headOf({ epoch }: Turn): string {
  return `${epoch.tools} ${epoch.system}`;
}

export function isUnsafeFork({ faults }: Turn): boolean {
  return faults[0]?.cause === 'unsafe-fork';
}
