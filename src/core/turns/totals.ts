import { sumUsd } from '../cache/cost';
import { isBilled } from './bill';
import type { Pricing, Turn } from './turn';
import { sumWastedSeconds } from './waiting';

export type Basis = 'billed' | 'estimated' | 'mixed';

export interface Totals {
  turns: number;
  misses: number;
  /** The misses, and the other turns that lost tokens or wrote some for nothing. */
  wasteful: number;
  prompt: number;
  read: number;
  written: number;
  output: number;
  lost: number;
  unreadWrite: number;
  /** Read over prompt tokens. */
  hitRate: number | null;
  usd: number | null;
  wastedUsd: number | null;
  /** The waiting that hits would have saved, where an engine gave its timings. */
  wastedSeconds: number | null;
  basis: Basis;
  pricing: Pricing | 'mixed';
  /** Models that make a sum unknown. */
  unpriced: string[];
}

export function totalsOf(all: Turn[]): Totals {
  const turns = all.filter(isInTotals);
  const sum = (figure: (turn: Turn) => number): number => turns.reduce((total, turn) => total + figure(turn), 0);
  const [prompt, read] = [sum(({ split }) => split.prompt), sum(({ split }) => split.read)];
  return {
    turns: all.length,
    misses: sum(({ verdict }) => Number(verdict === 'miss')),
    wasteful: sum(({ verdict, lost, unreadWrite }) => Number(verdict === 'miss' || lost + unreadWrite > 0)),
    prompt,
    read,
    written: sum(({ split }) => split.written),
    output: sum(({ call }) => call.usage?.output ?? 0),
    lost: sum(({ lost }) => lost),
    unreadWrite: sum(({ unreadWrite }) => unreadWrite),
    hitRate: prompt ? read / prompt : null,
    usd: sumUsd(turns.map(({ usd }) => usd)),
    wastedUsd: sumUsd(turns.map(({ wastedUsd }) => wastedUsd)),
    wastedSeconds: sumWastedSeconds(turns),
    basis: basisOf(turns),
    pricing: pricingOf(turns),
    unpriced: [
      ...new Set(
        turns
          .filter(({ usd, wastedUsd }) => usd === null || wastedUsd === null)
          .map(({ call }) => call.served ?? call.model ?? 'an unnamed model'),
      ),
    ],
  };
}

export function isInTotals({ verdict, call }: Turn): boolean {
  return (verdict !== 'failed' && verdict !== 'unknown') || call.usage !== null;
}

export function basisOf(turns: Turn[]): Basis {
  const billed = turns.filter(isBilled).length;
  return billed === 0 ? 'estimated' : billed === turns.length ? 'billed' : 'mixed';
}

function pricingOf(turns: Turn[]): Totals['pricing'] {
  const first = turns[0]?.pricing ?? 'list';
  return turns.every(({ pricing }) => pricing === first) ? first : 'mixed';
}
