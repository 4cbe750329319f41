// Narrows a whole log to the conversations that match a filter.
import type { Totals } from '../../src/core/turns/totals';
import type { ConversationRow, FindingRow, Overview, TurnRow } from '../../src/core/view/overview';
import { matcherOf, type Filter } from './filter';
import { hasWaste, sumOfDollars, sumOfWaste } from './words';

export function matching(conversations: ConversationRow[], filter: Filter): ConversationRow[] {
  const matches = matcherOf(filter);
  const isSeveralFiles = conversations.some(({ file }) => file !== conversations[0]?.file);
  return conversations.filter(
    ({ title, file, model, causes, totals }) =>
      (!filter.hasMisses || totals.wasteful > 0) && matches([title, isSeveralFiles ? file : null, model, ...causes]),
  );
}

export function narrowedTo(conversations: ConversationRow[], overview: Overview): Overview {
  const ids = new Set(conversations.map(({ id }) => id));
  const turns = overview.turns.filter(({ conversation }) => ids.has(conversation));
  const byNumber = new Map(turns.map((turn) => [turn.n, turn]));
  const findings = overview.findings
    .map((finding) => findingWithin(byNumber, finding))
    .filter((finding) => finding.turns.length > 0)
    .sort((a, b) => (b.wastedUsd ?? 0) - (a.wastedUsd ?? 0) || b.lost - a.lost);
  const totals = { ...overview.totals, ...sumOf(conversations.map((one) => one.totals)) };
  return { ...overview, totals, turns, findings, unavoidable: [], warning: null };
}

function findingWithin(byNumber: Map<number, TurnRow>, finding: FindingRow): FindingRow {
  const turns = finding.turns.map((n) => byNumber.get(n)).filter((turn) => turn !== undefined);
  const caused = turns.filter((turn) => turn.finding === finding.id);
  const worst = caused.filter(hasWaste).sort((a, b) => b.lost - a.lost)[0] ?? turns[0];
  return {
    ...finding,
    ...sumOfWaste(caused),
    turns: turns.map(({ n }) => n),
    hidden: caused.length === 0,
    worstTurn: worst?.n ?? finding.worstTurn,
  };
}

/** The figures that the summary shows. */
function sumOf(all: Totals[]): Partial<Totals> {
  const read = all.reduce((sum, totals) => sum + totals.read, 0);
  const prompt = all.reduce((sum, totals) => sum + totals.prompt, 0);
  return {
    ...sumOfWaste(all),
    read,
    hitRate: prompt ? read / prompt : null,
    usd: sumOfDollars(all.map(({ usd }) => usd)),
  };
}
