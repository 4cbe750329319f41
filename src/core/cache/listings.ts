// List prices: those of the price library, behind a table of the models that it lacks. `npm run prices` writes that table.
import { calcPrice, type PriceOptions } from '@pydantic/genai-prices';
import { memoised } from '../base/memoise';
import { hostProviderOf, modelKey, providerOf } from '../providers';
import { RULES_DATE } from '../providers/provider';
import type { Price } from './cost';
import table from './price-table.json' with { type: 'json' };

export interface Listing {
  ratesAt(promptTokens: number): Partial<Price>;
  contextWindow?: number;
}

/** The context window, the input, read and output price, and for long prompts a size and those three again. */
export type Row = (number | null)[];

const TABLE: Partial<Record<string, Partial<Record<string, Row>>>> = table.hosts;

const REGIONAL = /(^|\/)(us|eu|apac|au|jp)\.anthropic\./;
export const REGIONAL_FACTOR = 1.1;

const HALF_HOUR = 1_800_000;

const listings = memoised((model) =>
  memoised((host) => memoised((period) => lookUp(model, host, Number(period) * HALF_HOUR))),
);

/** Prices change by the date and by the half hour. Without a time, those of the rules' date apply. */
export function listingOf(model: string, host: string, time = Date.parse(RULES_DATE)): Listing | undefined {
  return listings(model)(host)(`${Math.floor(time / HALF_HOUR)}`);
}

/** The name of a model's row. A variant such as `:batch` has prices of its own, and a snapshot has not. */
export function rowName(model: string): string {
  const [variant = ''] = /(:[a-z]+|-fast)$/.exec(model) ?? [];
  return modelKey(model.slice(0, model.length - variant.length)).replace(/-20\d\d-?\d\d-?\d\d$/, '') + variant;
}

export function libraryListing(model: string, options: PriceOptions): Listing | undefined {
  const found = calcPrice({}, model, options);
  if (found?.model_price.input_mtok === undefined) return undefined;
  return {
    contextWindow: found.model.context_window,
    ratesAt(promptTokens) {
      const rate = (key: string): number | undefined => {
        const price = found.model_price[`${key}_mtok`];
        if (typeof price !== 'object') return price;
        return price.tiers.findLast(({ start }) => promptTokens > start)?.price ?? price.base;
      };
      const [input, read, write, writeLong] = ['input', 'cache_read', 'cache_write', 'cache_write_1h'].map(rate);
      return { input, read, write, writeLong, output: rate('output') };
    },
  };
}

function lookUp(asked: string, url: string, at: number): Listing | undefined {
  const endpoint = { model: asked, url };
  const [cache, seller] = [providerOf(endpoint), hostProviderOf(endpoint)];
  if (cache?.id === 'local') return undefined;
  const model = cache?.alias?.(asked) ?? asked;
  const timestamp = new Date(cache?.pricedAt?.(at) ?? at);
  const atHost = (host: string | undefined, name: string): Listing | undefined =>
    host
      ? (tableListing(host, name) ?? libraryListing(name, { providerApiUrl: `https://${host}`, timestamp }))
      : undefined;
  const bare = model.replace(/^.*\//, '');
  const own = /anthropic\.|amazon\./.test(model)
    ? (tableListing(cache?.home ?? '', model) ?? libraryListing(bare, { providerId: 'aws', timestamp }))
    : (atHost(url, model) ?? atHost(seller?.home, model.replace(/^[^/]*\/(?=.*\/)/, '')));
  // A host with a cache of its own sets its own prices too, whatever name it answers to.
  if (own || seller?.hasOwnCache) return own ?? atHost(seller?.home, bare);
  return atHost(cache?.home, bare) ?? libraryListing(bare, { timestamp });
}

function tableListing(host: string, model: string): Listing | undefined {
  const rows = Object.hasOwn(TABLE, host) ? TABLE[host] : undefined;
  const row = rows && Object.hasOwn(rows, rowName(model)) ? rows[rowName(model)] : undefined;
  if (!row) return undefined;
  const factor = REGIONAL.test(model) ? REGIONAL_FACTOR : 1;
  return {
    contextWindow: row[0] ?? undefined,
    ratesAt(promptTokens) {
      const rates = promptTokens > (row[4] ?? Infinity) ? row.slice(5) : row.slice(1, 4);
      const [input, read, output] = rates.map((rate) => (rate === null ? undefined : rate * factor));
      return { input, read, output };
    },
  };
}
