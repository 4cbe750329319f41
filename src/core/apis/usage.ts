// Gateways answer in another spelling than they are asked in, so every provider's spellings are tried on every bill.
import { asArray, asNumber, asObject, at, isObject, type Json, type JsonObject } from '../base/json';
import { memoised } from '../base/memoise';
import type { Usage } from '../model/prompt';
import { PROVIDERS } from '../providers';
import type { UsageFields } from '../providers/provider';

/** How LangChain, the Vercel AI SDK and LiteLLM respell what a provider said. */
const FRAMEWORKS: UsageFields = {
  read: ['input_token_details.cache_read', 'inputTokenDetails.cacheReadTokens'],
  written: [
    'input_token_details.cache_creation',
    'inputTokenDetails.cacheWriteTokens',
    'prompt_tokens_details.cache_creation_tokens',
  ],
  writtenLong: ['prompt_tokens_details.cache_creation_token_details.ephemeral_1h_input_tokens'],
};

const SPELLINGS = [...PROVIDERS.flatMap(({ usage }) => usage ?? []), FRAMEWORKS];
const PLACES = ['usage', ...SPELLINGS.flatMap(({ places }) => places ?? [])].map((path) => path.match(/[^.]+/g) ?? []);

const CHARGES = SPELLINGS.flatMap(({ charge = [] }) => charge);

const plain = memoised((name) => name.replaceAll('_', '').toLowerCase());

const pathsOf = (field: Exclude<keyof UsageFields, 'places' | 'charge'>): string[] =>
  SPELLINGS.flatMap((fields) => fields[field] ?? []).map(plain);
const PATHS = {
  input: pathsOf('input'),
  read: pathsOf('read'),
  written: pathsOf('written'),
  writtenLong: pathsOf('writtenLong'),
  besideInput: pathsOf('besideInput'),
  output: pathsOf('output'),
  besideOutput: pathsOf('besideOutput'),
};

/** The object that holds a response's figures. llama.cpp's `timings` count what was read and what was not. */
export function usageIn(response: JsonObject): JsonObject {
  const step = (inner: Json | undefined, key: string): Json | undefined =>
    Array.isArray(inner) ? inner[Number(key)] : at(inner, key);
  const usage = asObject(PLACES.find((keys) => isObject(keys.reduce(step, response)))?.reduce(step, response));
  const { cache_n: read, prompt_n: rest, predicted_n: output } = asObject(response.timings);
  if (typeof read !== 'number' || typeof rest !== 'number') return usage;
  return { prompt_tokens: read + rest, completion_tokens: output, cached_tokens: read, ...usage };
}

/** `leavesOutReasoning`: the provider's `completion_tokens` lack the reasoning, which is billed all the same. */
export function readUsage(usage: JsonObject, leavesOutReasoning = false): Usage | null {
  const figures = figuresOf(usage);
  const figure = (paths: string[]): number | null => figures.get(paths.find((path) => figures.has(path)) ?? '') ?? null;
  const has = (path: string): boolean => figures.has(plain(path));
  const input = figure(PATHS.input);
  if (input === null) return null;
  // A gateway may fill one spelling with zero and give the true count in another.
  const most = (paths: string[]): number | null =>
    paths.reduce<number | null>(
      (best, path) => (figures.has(path) ? Math.max(best ?? 0, figures.get(path) ?? 0) : best),
      null,
    );
  const read = most(PATHS.read);
  const written = most(PATHS.written);
  const cached = (read ?? 0) + (written ?? 0);
  // Anthropic and Converse count only the uncached rest as input, and some gateways pass that figure on.
  const isRest = (!has('prompt_tokens') && figure(PATHS.besideInput) !== null) || (read ?? 0) > input;
  const prompt = isRest ? input + cached : input;
  if (prompt === 0) return null;

  const output = figure(PATHS.output) ?? 0;
  const reasoning = figure([plain('completion_tokens_details.reasoning_tokens')]) ?? 0;
  const total = figure([plain('total_tokens')]);
  const isBeside = total === null ? leavesOutReasoning || reasoning > output : total >= prompt + output + reasoning;
  const longDetail = asArray(usage.cacheDetails).find((detail) => at(detail, 'ttl') === '1h');
  return {
    prompt,
    // Gemini leaves out a count of zero.
    read: read ?? (has('promptTokenCount') || has('total_input_tokens') || (isRest && written !== null) ? 0 : null),
    written: written ?? null,
    writtenLong: figure(PATHS.writtenLong) ?? asNumber(at(longDetail, 'inputTokens')) ?? null,
    output: output + (figure(PATHS.besideOutput) ?? (isBeside ? reasoning : 0)),
    multiPass: false,
  };
}

/** With the user's own key, OpenRouter's charge is only its fee, and the provider behind it bills the rest. */
export function statedCharge(usage: JsonObject): number | null {
  const [path = '', usd = 0] = CHARGES.find(([path]) => (asNumber(usage[path]) ?? -1) >= 0) ?? [];
  const own = path ? (asNumber(usage[path]) ?? 0) * usd : undefined;
  if (own === undefined || !(usage.is_byok ?? usage.isByok)) return own ?? null;
  const upstream = asNumber(
    at(usage, 'cost_details', 'upstream_inference_cost') ?? at(usage, 'costDetails', 'upstreamInferenceCost'),
  );
  return upstream === undefined ? null : own + upstream;
}

/** Every count in a usage object, by its plain path. */
function figuresOf(object: JsonObject, prefix = '', figures = new Map<string, number>()): Map<string, number> {
  for (const key in object) {
    const value = object[key];
    if (isObject(value) && prefix.length < 100) figuresOf(value, `${prefix}${plain(key)}.`, figures);
    // A log that went through a spreadsheet or a database holds its figures as text.
    const count = typeof value === 'string' && /^\d{1,12}$/.test(value) ? Number(value) : value;
    if (typeof count === 'number' && Number.isSafeInteger(count) && count >= 0) figures.set(prefix + plain(key), count);
  }
  return figures;
}
