import { type Breakpoint } from '../cache/breakpoints';
import { inputCost, waste, type Price, type Split } from '../cache/cost';
import { priceOf, type PartialPrice, type PriceOverrides } from '../cache/prices';
import { promptSize } from '../cache/simulator';
import type { Simulated, Turn } from './turn';

/** What a turn cost, and how much of that a hit would have saved. */
export function billOf(
  turn: Simulated,
  lost: number,
  prices: PriceOverrides,
): Pick<Turn, 'split' | 'price' | 'usd' | 'wastedUsd'> {
  const { call, rules } = turn;
  const split = splitOf(turn);
  const listed = priceOf(call, rules, call.firstPass?.prompt ?? split.prompt, prices);
  const price = listed && hasRead(listed) ? listed : null;
  if (call.failed && !call.usage) return { split, price, usd: 0, wastedUsd: 0 };
  // Without a price for reads, only a turn that read nothing has a known cost.
  const known = price ?? (listed && split.read === 0 ? { ...listed, read: 0 } : null);
  const byList = known && inputCost(split, known) + ((call.usage?.output ?? 0) * known.output) / 1e6;
  const usd = call.charge ?? byList;
  if (!price || !byList || usd === null) return { split, price, usd, wastedUsd: lost && usd !== 0 ? null : 0 };
  // A stated charge shows the real rates, unless it also pays for server tools.
  const factor = call.usage?.multiPass ? 1 : usd / byList;
  return { split, price, usd, wastedUsd: waste(split, lost, price) * factor };
}

function hasRead(price: PartialPrice): price is Price {
  return price.read !== null;
}

export function isBilled({ call }: Simulated): boolean {
  return typeof call.usage?.read === 'number';
}

function splitOf(turn: Simulated): Split {
  const { call, cache, rules } = turn;
  const { usage } = call;
  if (!usage) return predictedSplit(turn);
  if (usage.read === null) {
    const predicted = predictedSplit(turn);
    const read = Math.min(predicted.read, usage.prompt);
    const written = predicted.written ? Math.max(0, Math.round(Math.min(cache.cached, promptSize(cache))) - read) : 0;
    return { prompt: usage.prompt, read, written, writtenLong: Math.min(written, predicted.writtenLong) };
  }
  // A gateway may report reads alone, yet what is marked and not read is charged as a write.
  const marked =
    rules.entries === 'marked' || (rules.entries === 'anywhere' && rules.writeFees)
      ? Math.round(Math.min(cache.cached, usage.prompt))
      : 0;
  const written = usage.written ?? Math.max(0, marked - usage.read);
  // Where the bill does not split its writes by lifetime, the markers do.
  const long = cache.sizes.upTo(cache.writes.findLast(({ ttl }) => ttl > rules.ttl)?.index ?? -1);
  const writtenLong = usage.writtenLong ?? Math.max(0, Math.round(long) - usage.read);
  return { prompt: usage.prompt, read: usage.read, written, writtenLong: Math.min(written, writtenLong) };
}

function predictedSplit({ cache: { predictedSizes: sizes, predictedRead: read, writes }, rules }: Simulated): Split {
  const beyondRead = (point: Breakpoint | undefined): number => {
    const size = point && rules.writeFees ? sizes.upTo(point.index) : 0;
    return size < rules.minimum ? 0 : Math.max(0, Math.round(size) - read);
  };
  return {
    prompt: Math.round(sizes.upTo(sizes.length - 1)),
    read,
    written: beyondRead(writes.at(-1)),
    writtenLong: beyondRead(writes.findLast(({ ttl }) => ttl > rules.ttl)),
  };
}
