// List prices: those of the price library, behind a table of the models that it lacks. `npm run prices` writes that table.
import type { Tier, TieredPrices } from '@pydantic/genai-prices';
import { memoised, memoisedLast } from '../base/memoise';
import { hostProviderOf, modelKey, providerOf } from '../providers';
import { RULES_DATE } from '../providers/provider';
import type { Price } from './cost';
import { findModel, pricesAt, type SoldBy } from './price-list/search';
import table from './price-table.json' with { type: 'json' };

export interface PriceListing {
  /** The same object for all prompts that have the same rates. */
  ratesAt(promptTokens: number): Partial<Price>;
  contextWindow?: number;
  /** The model's prices can change only at multiples of this many milliseconds. */
  period: number;
}

/** The context window, the input, read and output price, and for long prompts a size and those three again. */
export type PriceRow = (number | null)[];

const TABLE: Partial<Record<string, Partial<Record<string, PriceRow>>>> = table.hosts;

const REGIONAL = /(^|\/)(us|eu|apac|au|jp)\.anthropic\./;
export const REGIONAL_FACTOR = 1.1;

const HALF_HOUR = 1_800_000;
const DAY = 48 * HALF_HOUR;

const RULES_TIME = Date.parse(RULES_DATE);

const listings = memoised((model) => memoised((host) => memoised((time) => lookUp(model, host, Number(time)))));

const listingAt = memoisedLast((model: string, host: string, time: number) => {
  const byTime = listings(model)(host);
  const period = byTime(`${RULES_TIME}`)?.period ?? DAY;
  return byTime(`${startOf(period, time)}`);
});

/** Prices change by the date, and some by the half hour. Without a time, those of the rules' date apply. */
export function listingOf(model: string, host: string, time = RULES_TIME): PriceListing | undefined {
  return listingAt(model, host, startOf(HALF_HOUR, time));
}

function startOf(period: number, time: number): number {
  return Math.floor(time / period) * period;
}

/** The name of a model's row. A variant such as `:batch` has prices of its own, and a snapshot has not. */
export function rowName(model: string): string {
  const [variant = ''] = /(:[a-z]+|-fast)$/.exec(model) ?? [];
  return modelKey(model.slice(0, model.length - variant.length)).replace(/-20\d\d-?\d\d-?\d\d$/, '') + variant;
}

export function libraryListing(name: string, soldBy: SoldBy, time: number): PriceListing | undefined {
  const model = findModel(name, soldBy);
  const listed = model && pricesAt(model, time);
  if (!model || listed?.input_mtok === undefined) return undefined;
  const prices = ['input', 'cache_read', 'cache_write', 'cache_write_1h', 'output'].map((key) => listed[`${key}_mtok`]);
  const ratesFor = (promptTokens: number): Partial<Price> => {
    const [input, read, write, writeLong, output] = prices.map((price) => {
      if (typeof price !== 'object') return price;
      return price.tiers.findLast(({ start }) => promptTokens > start)?.price ?? price.base;
    });
    return { input, read, write, writeLong, output };
  };
  const starts = prices.flatMap((price) => tiersOf(price).map(({ start }) => start)).sort((a, b) => a - b);
  const tiers = starts.map((start) => ({ start, rates: ratesFor(start + 1) }));
  const base = ratesFor(0);
  const versions = Array.isArray(model.prices) ? model.prices : [];
  const isByTimeOfDay = versions.some(({ constraint }) => constraint && constraint.type !== 'start_date');
  return {
    contextWindow: model.context_window,
    period: isByTimeOfDay ? HALF_HOUR : DAY,
    ratesAt: (promptTokens) => tiers.findLast(({ start }) => promptTokens > start)?.rates ?? base,
  };
}

function tiersOf(price: number | TieredPrices | undefined): Tier[] {
  return typeof price === 'object' ? price.tiers : [];
}

function lookUp(asked: string, url: string, at: number): PriceListing | undefined {
  const endpoint = { model: asked, url };
  const cache = providerOf(endpoint);
  const seller = hostProviderOf(endpoint);
  if (cache?.id === 'local') return undefined;
  const model = cache?.alias?.(asked) ?? asked;
  const time = cache?.pricedAt?.(at) ?? at;
  const atHost = (host: string | undefined, name: string): PriceListing | undefined =>
    host ? (tableListing(host, name) ?? libraryListing(name, { host }, time)) : undefined;
  const bare = model.replace(/^.*\//, '');
  const own = /anthropic\.|amazon\./.test(model)
    ? (tableListing(cache?.home ?? '', model) ?? libraryListing(bare, { id: 'aws' }, time))
    : (atHost(url, model) ?? atHost(seller?.home, model.replace(/^[^/]*\/(?=.*\/)/, '')));
  // A host with a cache of its own sets its own prices too, whatever name it answers to.
  if (own || seller?.hasOwnCache) return own ?? atHost(seller?.home, bare);
  return atHost(cache?.home, bare) ?? libraryListing(bare, {}, time);
}

function tableListing(host: string, model: string): PriceListing | undefined {
  const rows = Object.hasOwn(TABLE, host) ? TABLE[host] : undefined;
  const row = rows && Object.hasOwn(rows, rowName(model)) ? rows[rowName(model)] : undefined;
  if (!row) return undefined;
  const factor = REGIONAL.test(model) ? REGIONAL_FACTOR : 1;
  const ratesOf = (rates: PriceRow): Partial<Price> => {
    const [input, read, output] = rates.map((rate) => (rate === null ? undefined : rate * factor));
    return { input, read, output };
  };
  const base = ratesOf(row.slice(1, 4));
  const long = ratesOf(row.slice(5));
  return {
    contextWindow: row[0] ?? undefined,
    period: DAY,
    ratesAt: (promptTokens) => (promptTokens > (row[4] ?? Infinity) ? long : base),
  };
}
