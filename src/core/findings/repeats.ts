// One line of code can show as another fault in each turn. This joins what would be mended together.
import { groupBy } from '../base/group';
import { mcpServer } from '../causes/miss-context';
import { canMoveToReminder, piecesOf, type FaultInTurn } from '../reminders/occurrences';
import type { Turn } from '../turns/turn';

/** Each group holds the occurrences of one fault. `agents` gives the turns that one piece of code sent. */
export function joinRepeats(groups: FaultInTurn[][], agents: Map<Turn, Turn[]>): FaultInTurn[][] {
  const byAgent = groupBy(groups, ([first]) => first && agents.get(first.turn));
  return [...byAgent.values()].flatMap((own) => joined(own, subjectsOf(own.flatMap((group) => group.slice(0, 1)))));
}

/** What each occurrence is about: a section of the system prompt, a message, the definition of a tool, or its presence. */
function subjectsOf(occurrences: FaultInTurn[]): string[][] {
  const inSystem = occurrences.filter(
    ({ fault }) => fault.layer === 'system' && fault.change && fault.cause !== 'unsafe-fork',
  );
  const pieces = inSystem.length > 1 ? piecesOf(inSystem) : [];
  const sections = new Map(inSystem.map((occurrence, i) => [occurrence, pieces[i]]));
  return occurrences.map((occurrence) => {
    const { fault } = occurrence;
    const section = sections.get(occurrence);
    if (section) return [`section ${section.key}`];
    if (fault.block && fault.cause !== 'reminder-dropped') return [`message ${fault.block}`];
    const tools = fault.tools ?? [];
    if (fault.cause === 'tool-set-changed') return tools.map((name) => `presence ${mcpServer(name) ?? name}`);
    return canMoveToReminder(fault) ? tools.map((name) => `definition ${name}`) : [];
  });
}

/** Joins the groups that share a subject, directly or through other groups. */
function joined(groups: FaultInTurn[][], subjects: string[][]): FaultInTurn[][] {
  const leaders = groups.map((_, i) => i);
  const leaderOf = (i: number): number => {
    const next = leaders[i] ?? i;
    const leader = next === i ? i : leaderOf(next);
    leaders[i] = leader;
    return leader;
  };
  const firsts = new Map<string, number>();
  subjects.forEach((own, i) => {
    for (const subject of own) {
      if (!firsts.has(subject)) firsts.set(subject, i);
      leaders[leaderOf(i)] = leaderOf(firsts.get(subject) ?? i);
    }
  });
  const members = groupBy(groups.keys(), leaderOf);
  return [...members.values()].map((own) => own.flatMap((i) => groups[i] ?? []).sort((a, b) => a.turn.n - b.turn.n));
}
