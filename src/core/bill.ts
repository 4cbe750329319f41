import { inputCost, waste, type Split } from './cache/cost';
import { priceOf, type PriceOverrides } from './cache/prices';
import { promptSize } from './cache/simulator';
import type { Simulated, Turn } from './turn';

/** What a turn cost, and how much of that a hit would have saved. */
export function billOf(
  turn: Simulated,
  lost: number,
  prices: PriceOverrides,
): Pick<Turn, 'split' | 'price' | 'usd' | 'wastedUsd'> {
  const { call, rules } = turn;
  const split = splitOf(turn);
  const price = priceOf(call, rules, call.firstPass?.prompt ?? split.prompt, prices);
  if (call.failed && !call.usage) return { split, price, usd: 0, wastedUsd: 0 };
  if (!price) return { split, price, usd: null, wastedUsd: lost ? null : 0 };
  const output = ((call.usage?.output ?? 0) * price.output) / 1e6;
  return { split, price, usd: inputCost(split, price) + output, wastedUsd: waste(split, lost, price) };
}

export function isBilled({ call }: Simulated): boolean {
  return typeof call.usage?.read === 'number';
}

function splitOf({ call: { usage }, cache, rules }: Simulated): Split {
  const { predicted } = cache;
  if (!usage) return predicted;
  if (usage.read === null) {
    const read = Math.min(predicted.read, usage.prompt);
    const written = predicted.written ? Math.max(0, Math.round(Math.min(cache.cached, promptSize(cache))) - read) : 0;
    return { prompt: usage.prompt, read, written, writtenLong: Math.min(written, predicted.writtenLong) };
  }
  // A gateway may report reads alone, yet what is marked and not read is charged as a write.
  const marked = rules.entries === 'marked' ? Math.round(Math.min(cache.cached, usage.prompt)) : 0;
  const written = usage.written ?? Math.max(0, marked - usage.read);
  // Where the bill does not split its writes by lifetime, the markers do.
  const long = cache.sizes[cache.writes.findLast(({ ttl }) => ttl > rules.ttl)?.index ?? -1] ?? 0;
  const writtenLong = usage.writtenLong ?? Math.max(0, Math.round(long) - usage.read);
  return { prompt: usage.prompt, read: usage.read, written, writtenLong: Math.min(written, writtenLong) };
}
