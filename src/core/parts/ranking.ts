// Ranks the parts of some turns by their tokens on each turn, times the price paid there.
import { USUAL_PRICE } from '../cache/cost';
import type { PromptLayer } from '../model/exchange';
import { chargeFactor } from '../turns/bill';
import { callsOf } from '../turns/tool-calls';
import { isInTotals } from '../turns/totals';
import type { Turn } from '../turns/turn';
import { bandsOf } from './bands';
import { Layout } from './layout';
import type { Fill, Part, RankedPart, Ranking } from './part';

interface Tally {
  part: Part;
  fills: Record<Fill, number>;
  /** In dollars, or at the usual ratios where any price is unknown. */
  cost: number;
  turns: number;
  turnsRead: number;
  hasChanged: boolean;
  /** The last turn that sent it, with its tokens there and how many of them were read. */
  last: { turn: number; tokens: number; read: number };
}

/** `calls` are those of the whole log, where only some of its turns are ranked. */
export function rankParts(allTurns: Turn[], calls = callCounts(allTurns)): Ranking {
  const turns = allTurns.filter(isInTotals);
  const isPriced = turns.every(({ price }) => price !== null);
  const tallies = new Map<string, Tally>();
  const texts = new Map<Turn | null, Map<string, string>>();
  for (const turn of turns) {
    const layout = new Layout(turn);
    addCosts(tallies, turn, layout, isPriced);
    texts.set(turn, textsByPart(layout));
    noteChanges(tallies, texts.get(turn.parent ?? turn.sibling), texts.get(turn));
  }

  const all = [...tallies.values()].sort((a, b) => b.cost - a.cost);
  const total = sumOfCosts(all);
  const priced = (cost: number): { usd: number | null; share: number } => ({
    usd: isPriced ? cost : null,
    share: total > 0 ? cost / total : 0,
  });
  const layer = (name: PromptLayer): ReturnType<typeof priced> =>
    priced(sumOfCosts(all.filter(({ part }) => part.layer === name)));
  return {
    turns: turns.length,
    usd: priced(total).usd,
    layers: { tools: layer('tools'), system: layer('system'), messages: layer('messages') },
    parts: all.map((tally) => ({ ...figuresOf(tally, calls), ...priced(tally.cost) })),
  };
}

function addCosts(tallies: Map<string, Tally>, turn: Turn, layout: Layout, isPriced: boolean): void {
  const price = isPriced && turn.price ? turn.price : USUAL_PRICE;
  const factor = isPriced ? chargeFactor(turn) : 1;
  const sent = new Set<Tally>();
  for (const { from, to, fill, rate } of bandsOf(turn)) {
    for (const { part, tokens } of layout.between(from, to)) {
      const tally = tallies.get(part.id) ?? blankTally(part);
      tallies.set(part.id, tally);
      if (!sent.has(tally)) tally.last = { turn: turn.n, tokens: 0, read: 0 };
      sent.add(tally);
      tally.part = part;
      tally.fills[fill] += tokens;
      tally.cost += (tokens * price[rate] * factor) / 1e6;
      tally.last.tokens += tokens;
      if (fill === 'read') tally.last.read += tokens;
    }
  }
  for (const tally of sent) {
    tally.turns++;
    if (tally.last.read > tally.last.tokens / 2) tally.turnsRead++;
  }
}

/** Of several sections with one heading, the last stands for all. */
function textsByPart({ head }: Layout): Map<string, string> {
  const texts = new Map<string, string>();
  for (const { part, source } of head) if (source) texts.set(part.id, source.text);
  return texts;
}

function noteChanges(tallies: Map<string, Tally>, before?: Map<string, string>, after?: Map<string, string>): void {
  for (const [id, text] of after ?? []) {
    const earlier = before?.get(id);
    const tally = tallies.get(id);
    if (tally && earlier !== undefined && earlier !== text) tally.hasChanged = true;
  }
}

/** Null where the turns show no reply, and so cannot show that a tool was never called. */
export function callCounts(turns: Turn[]): Map<string, number> | null {
  if (!turns.some(({ prompt, call }) => prompt.messages.lastReply >= 0 || call.reply().length > 0)) return null;
  const counts = new Map<string, number>();
  for (const calls of callsOf(turns).values()) {
    for (const { name } of calls) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return counts;
}

function figuresOf(tally: Tally, calls: Map<string, number> | null): Omit<RankedPart, 'usd' | 'share'> {
  const { part, fills, turns, turnsRead, hasChanged, last } = tally;
  return {
    ...part,
    tokens: Math.round(last.tokens),
    turns,
    turnsRead,
    fills: {
      read: Math.round(fills.read),
      written: Math.round(fills.written),
      lost: Math.round(fills.lost),
      uncached: Math.round(fills.uncached),
    },
    calls: part.kind === 'tool' && calls ? (calls.get(part.name) ?? 0) : null,
    hasChanged,
    lastTurn: last.turn,
  };
}

function blankTally(part: Part): Tally {
  const fills = { read: 0, written: 0, lost: 0, uncached: 0 };
  return { part, fills, cost: 0, turns: 0, turnsRead: 0, hasChanged: false, last: { turn: 0, tokens: 0, read: 0 } };
}

function sumOfCosts(tallies: Tally[]): number {
  return tallies.reduce((sum, { cost }) => sum + cost, 0);
}
