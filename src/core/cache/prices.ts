import { calcPrice, type ModelPrice, type PriceOptions } from '@pydantic/genai-prices';
import type { Call } from '../apis/call';
import { asNumber, asObject, at, isObject } from '../json';
import { hostOf, modelKey } from '../providers';
import { RULES_DATE, type Rules } from '../providers/provider';
import type { Price } from './cost';

/** The user's own prices, by model name. */
export type PriceOverrides = Record<string, Partial<Price>>;

type Listed = [input: number, read: number, output: number, contextWindow: number];

/** Models that are newer than the price library. */
const NEWER: Record<string, Listed> = {
  'claude-opus-5.6': [4, 0.2, 20, 1_000_000],
  'claude-sonnet-5.6': [2, 0.1, 10, 1_000_000],
  'claude-fable-5.2': [8, 0.2, 40, 1_000_000],
  'gpt-6.3-astra': [8, 0.4, 40, 1_050_000],
  'gpt-6.2-astra': [8, 0.4, 40, 1_050_000],
  'gpt-6.2-sol': [2, 0.1, 10, 1_050_000],
  'gpt-6.1-terra': [1, 0.05, 5, 1_050_000],
};

const OPENAI_LONG_CONTEXT = 272_000;

/** The prices that apply to a request of `promptTokens`, or null where they are unknown. */
export function priceOf(call: Call, rules: Rules, promptTokens: number, overrides: PriceOverrides): Price | null {
  const names = [call.model, call.served].filter((name) => name !== null);
  const own = names.map((name) => overrides[name]).find(isObject) as Partial<Price> | undefined;
  const listed = names.map((name) => listedPrice(name, call, promptTokens)).find(Boolean);
  // A price of the user's replaces the listed one whole, so that no list rate is mixed into a negotiated one.
  const { input, read, output, write, writeLong } = own?.input === undefined ? { ...listed, ...own } : own;
  if (input === undefined) return null;
  const [fee, longFee] = rules.writeFees ?? [1, 1];
  const listedDiscount = listed?.input && listed.read !== undefined ? listed.read / listed.input : undefined;
  const factor = at(call.exchange.request, 'inference_geo') === 'us' && !own ? 1.1 : 1;
  return {
    input: factor * input,
    read: factor * (read ?? input * (listedDiscount ?? 1)),
    write: factor * (write ?? input * fee),
    writeLong: factor * (writeLong ?? input * longFee),
    output: factor * (output ?? listed?.output ?? 0),
  };
}

export function contextWindow(call: Call): number | null {
  const name = call.model ?? '';
  return NEWER[modelKey(name)]?.[3] ?? libraryEntry(name, call)?.contextWindow ?? null;
}

/** Checks prices that come from a setting or a file. */
export function parseOverrides(value: unknown): PriceOverrides {
  if (!isObject(value)) throw new Error('Prices must be an object that maps each model name to its prices.');
  for (const [model, price] of Object.entries(value)) {
    const { input, read, ...rest } = asObject(price);
    const unknown = Object.keys(rest).find((key) => !['write', 'writeLong', 'output'].includes(key));
    if (unknown) throw new Error(`The price of ${model} has the unknown field "${unknown}".`);
    if (![input, read, ...Object.values(rest)].every((rate) => (asNumber(rate) ?? -1) >= 0)) {
      throw new Error(`The price of ${model} needs "input" and "read", in dollars per million tokens.`);
    }
  }
  return value as PriceOverrides;
}

function listedPrice(name: string, call: Call, promptTokens: number): Partial<Price> | undefined {
  const newer = NEWER[modelKey(name)];
  if (newer) {
    const isLong = name.includes('gpt') && promptTokens > OPENAI_LONG_CONTEXT;
    const isRegional = /^(us|eu|apac|au|jp)\.anthropic\./.test(name);
    const [onInput, onOutput] = isLong ? [2, 1.5] : isRegional ? [1.1, 1.1] : [1, 1];
    return { input: newer[0] * onInput, read: newer[1] * onInput, output: newer[2] * onOutput };
  }
  const prices = libraryEntry(name, call)?.prices;
  const rate = (key: string): number | undefined => {
    const price = prices?.[`${key}_mtok`];
    if (typeof price !== 'object') return price;
    return price.tiers.findLast(({ start }) => promptTokens > start)?.price ?? price.base;
  };
  if (rate('input') === undefined) return undefined;
  return {
    input: rate('input'),
    read: rate('cache_read'),
    write: rate('cache_write'),
    writeLong: rate('cache_write_1h'),
    output: rate('output'),
  };
}

interface LibraryEntry {
  prices: ModelPrice;
  contextWindow?: number;
}

const entries = new Map<string, LibraryEntry | undefined>();

function libraryEntry(name: string, { exchange }: Call): LibraryEntry | undefined {
  // Prices change by the date and by the half hour. Without a time, those of the rules' date apply.
  const time = exchange.time ?? Date.parse(RULES_DATE);
  const key = `${name} ${hostOf(exchange.url)} ${Math.floor(time / 1_800_000)}`;
  if (!entries.has(key)) {
    const timestamp = new Date(time);
    const byHost: PriceOptions = /anthropic\.|amazon\./.test(name)
      ? { providerId: 'aws' }
      : { providerApiUrl: exchange.url };
    const found =
      calcPrice({}, name, { ...byHost, timestamp }) ?? calcPrice({}, name.replace(/^.*\//, ''), { timestamp });
    entries.set(key, found ? { prices: found.model_price, contextWindow: found.model.context_window } : undefined);
  }
  return entries.get(key);
}
