import type { Call } from '../apis/call';
import { asNumber, asObject, at, isObject } from '../base/json';
import { memoisedLast } from '../base/memoise';
import { modelKey } from '../providers';
import type { Rules } from '../providers/provider';
import type { Price } from './cost';
import { listingOf, REGIONAL_FACTOR, type PriceListing } from './listings';

/** The user's own prices, by model name. */
export type PriceOverrides = Record<string, Partial<Price>>;

/** Many models are listed with no price for a read. */
export type PartialPrice = Omit<Price, 'read'> & { read: number | null };

/** The prices that apply to a request of `promptTokens`, or null where they are unknown. */
export function priceOf(
  call: Call,
  rules: Rules,
  promptTokens: number,
  overrides: PriceOverrides,
): PartialPrice | null {
  const own = ownPriceOf(call, overrides);
  const factor = !own && isRegional(call) ? REGIONAL_FACTOR : 1;
  return lastPrice(listingFor(call)?.ratesAt(promptTokens), own, rules, factor);
}

const lastPrice = memoisedLast(priceFrom);

function priceFrom(
  listed: Partial<Price> | undefined,
  own: Partial<Price> | undefined,
  rules: Rules,
  factor: number,
): PartialPrice | null {
  // A price of the user's replaces the listed one whole, so that no list rate is mixed into a negotiated one.
  const { input, read, output, write, writeLong } = own?.input === undefined ? { ...listed, ...own } : own;
  if (input === undefined) return null;
  const [fee, longFee] = rules.writeFees ?? [1, 1];
  // Nothing is ever read on a model with no cache, so the price of a read cannot matter.
  const readPrice = read ?? (rules.minimum === Infinity ? input : null);
  return {
    input: factor * input,
    read: readPrice === null ? null : factor * readPrice,
    write: factor * (write ?? input * fee),
    writeLong: factor * (writeLong ?? input * longFee),
    output: factor * (output ?? listed?.output ?? 0),
  };
}

export function ownPriceOf({ served, model }: Call, overrides: PriceOverrides): Partial<Price> | undefined {
  if (served !== null && isObject(overrides[served])) return overrides[served];
  return model !== null && isObject(overrides[model]) ? overrides[model] : undefined;
}

/** Bedrock names the region in the model's id, so its listings have that rate already. */
function isRegional({ exchange, route: { provider, region }, model }: Call): boolean {
  if (at(exchange.request, 'inference_geo') === 'us') return true;
  return region !== undefined && provider?.hasRegionalRate?.(model ?? '', region) === true;
}

export function contextWindow(call: Call): number | null {
  return listingFor(call)?.contextWindow ?? null;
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

/** That of the model that answered. The name that was asked for counts only where it spells the same model. */
function listingFor({ model, served, route, exchange, engine }: Call): PriceListing | undefined {
  if (engine) return undefined;
  const of = (name: string | null): PriceListing | undefined =>
    name === null ? undefined : listingOf(name, route.host, exchange.time);
  if (served === null || model === null || served === model) return of(served ?? model);
  const answering = modelKey(served);
  const asked = modelKey(model);
  // The name that was asked for can tell more, such as a region or a host.
  if (answering === asked) return of(model) ?? of(served);
  const isSnapshot = answering.startsWith(asked) && /^[-@][\d-]{3,}$/.test(answering.slice(asked.length));
  return of(served) ?? (isSnapshot ? of(model) : undefined);
}
