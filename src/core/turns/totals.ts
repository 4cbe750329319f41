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
  const sums = { misses: 0, wasteful: 0, prompt: 0, read: 0, written: 0, output: 0, lost: 0, unreadWrite: 0 };
  for (const { verdict, split, call, lost, unreadWrite } of turns) {
    if (verdict === 'miss') sums.misses++;
    if (verdict === 'miss' || lost + unreadWrite > 0) sums.wasteful++;
    sums.prompt += split.prompt;
    sums.read += split.read;
    sums.written += split.written;
    sums.output += call.usage?.output ?? 0;
    sums.lost += lost;
    sums.unreadWrite += unreadWrite;
  }
  return {
    turns: all.length,
    ...sums,
    hitRate: sums.prompt ? sums.read / sums.prompt : null,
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
  if (billed === 0) return 'estimated';
  return billed === turns.length ? 'billed' : 'mixed';
}

function pricingOf(turns: Turn[]): Totals['pricing'] {
  const first = turns[0]?.pricing ?? 'list';
  return turns.every(({ pricing }) => pricing === first) ? first : 'mixed';
}
