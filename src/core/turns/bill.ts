import type { Call } from '../apis/call';
import { type Breakpoint } from '../cache/breakpoints';
import { inputCost, waste, type Price, type Split } from '../cache/cost';
import { ownPriceOf, priceOf, type PartialPrice, type PriceOverrides } from '../cache/prices';
import { promptSize } from '../cache/simulator';
import type { Pricing, Simulated, Turn } from './turn';

type Bill = Pick<Turn, 'split' | 'price' | 'pricing' | 'usd' | 'wastedUsd'>;

/** What a turn cost, and how much of that a hit would have saved. A `read` overrules the predicted one. */
export function billOf(turn: Simulated, { lost, read }: { lost: number; read?: number }, prices: PriceOverrides): Bill {
  const { call, rules } = turn;
  const split = read === undefined ? splitOf(turn) : { ...splitOf(turn), read };
  const listed = priceOf(call, rules, call.firstPass?.prompt ?? split.prompt, prices);
  const price = listed && hasRead(listed) ? listed : null;
  const pricing = pricingOf(call, prices);
  if (call.failed && !call.usage) return { split, price, pricing, usd: 0, wastedUsd: 0 };
  // Without a price for reads, only a turn that read nothing has a known cost.
  const known = price ?? (listed && split.read === 0 ? { ...listed, read: 0 } : null);
  const usd = pricing === 'logged' ? call.charge : known && costAt(known, split, call);
  const wastesNothing = lost === 0 || usd === 0;
  if (!price) return { split, price, pricing, usd, wastedUsd: wastesNothing ? 0 : null };
  const wastedUsd = lost ? waste(split, lost, price) * chargeFactor({ call, split, price, usd }) : 0;
  return { split, price, pricing, usd, wastedUsd };
}

/** A turn's stated cost over its cost at its price. It shows the real rates, unless it also pays for server tools. */
export function chargeFactor({ call, split, price, usd }: Pick<Turn, 'call' | 'split' | 'price' | 'usd'>): number {
  const byPrice = price && costAt(price, split, call);
  return !byPrice || usd === null || call.failed || call.usage?.multiPass ? 1 : usd / byPrice;
}

function costAt(price: Price, split: Split, { usage }: Call): number {
  return inputCost(split, price) + ((usage?.output ?? 0) * price.output) / 1e6;
}

/** A client works its costs out from a price list, so the user's own prices overrule those. A provider's charge stands. */
function pricingOf(call: Call, prices: PriceOverrides): Pricing {
  const isOwn = ownPriceOf(call, prices) !== undefined;
  const isClientsFigure = call.charge === call.exchange.costUsd;
  if (call.charge !== null && !(isOwn && isClientsFigure)) return 'logged';
  return isOwn ? 'own' : 'list';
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
    const size = point && rules.writeFees ? Math.min(sizes.upTo(point.index), rules.maximum ?? Infinity) : 0;
    return size < rules.minimum ? 0 : Math.max(0, Math.round(size) - read);
  };
  return {
    prompt: Math.round(sizes.upTo(sizes.length - 1)),
    read,
    written: beyondRead(writes.at(-1)),
    writtenLong: beyondRead(writes.findLast(({ ttl }) => ttl > rules.ttl)),
  };
}
