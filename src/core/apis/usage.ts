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

const CHARGES = SPELLINGS.flatMap(({ charge = [] }) => charge).map(([path, usd]) => ({ path, usd }));

const plain = (name: string): string => name.replaceAll('_', '').toLowerCase();

type Figure = Exclude<keyof UsageFields, 'places' | 'charge'> | 'reasoning' | 'total' | 'whole' | 'geminiInput';

const pathsOf = (field: keyof UsageFields & Figure): string[] => SPELLINGS.flatMap((fields) => fields[field] ?? []);

/** Where each figure may stand. Of several that one bill has, the first counts. */
const PATHS: Record<Figure, string[]> = {
  input: pathsOf('input'),
  read: pathsOf('read'),
  written: pathsOf('written'),
  writtenLong: pathsOf('writtenLong'),
  besideInput: pathsOf('besideInput'),
  output: pathsOf('output'),
  besideOutput: pathsOf('besideOutput'),
  reasoning: ['completion_tokens_details.reasoning_tokens'],
  total: ['total_tokens'],
  whole: ['prompt_tokens'],
  geminiInput: ['promptTokenCount', 'total_input_tokens'],
};

/** What a key of a usage object stands for, and the same for the keys of an object under it. */
interface Meaning {
  figures: { figure: Figure; rank: number }[];
  inner: (key: string) => Meaning | undefined;
}

const PLAIN_PATHS = Object.entries(PATHS).flatMap(([figure, paths]) =>
  paths.map((path, rank) => ({ path: plain(path), figure: figure as Figure, rank })),
);

/** `prefix` is the plain path of the object that has the keys. */
function meaningsUnder(prefix: string): Meaning['inner'] {
  return memoised((key) => {
    const own = prefix + plain(key);
    const figures = PLAIN_PATHS.filter(({ path }) => path === own);
    const isKnown = figures.length > 0 || PLAIN_PATHS.some(({ path }) => path.startsWith(`${own}.`));
    return isKnown ? { figures, inner: meaningsUnder(`${own}.`) } : undefined;
  });
}

const meaningOf = meaningsUnder('');

/** The object that holds a response's figures. llama.cpp's `timings` count what was read and what was not. */
export function usageIn(response: JsonObject): JsonObject {
  const usage = countsAtKnownPlace(response);
  if (!response.timings) return usage;
  const { cache_n: read, prompt_n: rest, predicted_n: output } = asObject(response.timings);
  if (typeof read !== 'number' || typeof rest !== 'number') return usage;
  return { prompt_tokens: read + rest, completion_tokens: output, cached_tokens: read, ...usage };
}

function countsAtKnownPlace(response: JsonObject): JsonObject {
  for (const keys of PLACES) {
    const found = keys.reduce(stepInto, response);
    if (isObject(found)) return found;
  }
  return {};
}

function stepInto(value: Json | undefined, key: string): Json | undefined {
  return Array.isArray(value) ? value[Number(key)] : at(value, key);
}

/** `leavesOutReasoning`: the provider's `completion_tokens` lack the reasoning, which is billed all the same. */
export function readUsage(usage: JsonObject, leavesOutReasoning = false): Usage | null {
  const figures: Figures = new Map();
  collect(usage, meaningOf, figures);
  const count = (figure: Figure): number | null => figures.get(figure)?.count ?? null;
  const input = count('input');
  if (input === null) return null;
  const read = count('read');
  const written = count('written');
  const cached = (read ?? 0) + (written ?? 0);
  // Anthropic and Converse count only the uncached rest as input, and some gateways pass that figure on.
  const isRest = (!figures.has('whole') && figures.has('besideInput')) || (read ?? 0) > input;
  const prompt = isRest ? input + cached : input;
  if (prompt === 0) return null;

  const output = count('output') ?? 0;
  const reasoning = count('reasoning') ?? 0;
  const total = count('total');
  const isBeside = total === null ? leavesOutReasoning || reasoning > output : total >= prompt + output + reasoning;
  const longDetail = asArray(usage.cacheDetails).find((detail) => at(detail, 'ttl') === '1h');
  return {
    prompt,
    // Gemini leaves out a count of zero.
    read: read ?? (figures.has('geminiInput') || (isRest && written !== null) ? 0 : null),
    written,
    writtenLong: count('writtenLong') ?? asNumber(at(longDetail, 'inputTokens')) ?? null,
    output: output + (count('besideOutput') ?? (isBeside ? reasoning : 0)),
    multiPass: false,
  };
}

/** With the user's own key, OpenRouter's charge is only its fee, and the provider behind it bills the rest. */
export function statedCharge(usage: JsonObject): number | null {
  const charge = CHARGES.find(({ path }) => (asNumber(usage[path]) ?? -1) >= 0);
  const own = charge && (asNumber(usage[charge.path]) ?? 0) * charge.usd;
  if (own === undefined || !(usage.is_byok ?? usage.isByok)) return own ?? null;
  const upstream = asNumber(
    at(usage, 'cost_details', 'upstream_inference_cost') ?? at(usage, 'costDetails', 'upstreamInferenceCost'),
  );
  return upstream === undefined ? null : own + upstream;
}

type Figures = Map<Figure, { count: number; rank: number }>;

function collect(object: JsonObject, meanings: Meaning['inner'], found: Figures): void {
  for (const key in object) {
    const meaning = meanings(key);
    if (!meaning) continue;
    const value = object[key];
    if (isObject(value)) collect(value, meaning.inner, found);
    // A log that went through a spreadsheet or a database holds its figures as text.
    const count = typeof value === 'string' && /^\d{1,12}$/.test(value) ? Number(value) : value;
    if (typeof count !== 'number' || !Number.isSafeInteger(count) || count < 0) continue;
    for (const { figure, rank } of meaning.figures) {
      const other = found.get(figure);
      // A gateway may fill one spelling of a cache count with zero, and give the true count in another.
      const isCached = figure === 'read' || figure === 'written';
      if (!other || (isCached ? count > other.count : rank <= other.rank)) found.set(figure, { count, rank });
    }
  }
}
