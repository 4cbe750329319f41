// Finds a model in the price list. The library's own search takes longer to load than a short report takes to run, and a
// test holds this one to its answers.
import type { ConditionalPrice, MatchLogic, ModelInfo, ModelPrice } from '@pydantic/genai-prices';
import { memoised } from '../../base/memoise';
import { modelsOf, SELLERS, type Seller } from './data';

/** Who sells the model: the seller with this id, or at this host. With neither, the model's name tells. */
export interface SoldBy {
  id?: string;
  host?: string;
}

const knownModelsOf = memoised(modelsOf);

export function findModel(asked: string, soldBy: SoldBy): ModelInfo | undefined {
  const name = asked.trim().toLowerCase();
  const seller = SELLERS.find((one) => isSeller(one, soldBy, name));
  if (!seller) return undefined;
  // A cloud lists some models of others only through their makers.
  const models = [seller.id, ...(seller.fallback_model_providers ?? [])].flatMap(knownModelsOf);
  const withDashedDate = name.replace(/-(20\d\d)([01]\d)([0-3]\d)(?![^-:])/, '-$1-$2-$3');
  return models.find(({ match }) => fits(name, match)) ?? models.find(({ match }) => fits(withDashedDate, match));
}

/** Of a model's prices over time, the last that applies, or else the first. */
export function pricesAt({ prices }: ModelInfo, time: number): ModelPrice | undefined {
  if (!Array.isArray(prices)) return prices;
  return (prices.findLast((version) => appliesAt(version, time)) ?? prices[0])?.prices;
}

function isSeller(seller: Seller, { id, host }: SoldBy, model: string): boolean {
  if (id) return seller.id === id;
  if (host) return `https://${host}`.search(seller.api_pattern) === 0;
  return seller.model_match !== undefined && fits(model, seller.model_match);
}

function fits(name: string, rule: MatchLogic): boolean {
  if ('equals' in rule) return name === rule.equals.toLowerCase();
  if ('starts_with' in rule) return name.startsWith(rule.starts_with.toLowerCase());
  if ('ends_with' in rule) return name.endsWith(rule.ends_with.toLowerCase());
  if ('contains' in rule) return name.includes(rule.contains.toLowerCase());
  if ('regex' in rule) return name.search(rule.regex) >= 0;
  if ('and' in rule) return rule.and.every((part) => fits(name, part));
  return rule.or.some((part) => fits(name, part));
}

function appliesAt({ constraint }: ConditionalPrice, time: number): boolean {
  if (!constraint) return true;
  if (constraint.type === 'start_date') return time >= Date.parse(constraint.start_date);
  const day = new Date(time).toISOString().slice(0, 'YYYY-MM-DDT'.length);
  const start = Date.parse(day + constraint.start_time);
  const end = Date.parse(day + constraint.end_time);
  const spansMidnight = end < start;
  return spansMidnight ? time >= start || time < end : time >= start && time < end;
}
