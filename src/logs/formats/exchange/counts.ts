// Finds a call's token counts, and gives them a provider's names where the logger used its own.
import { readUsage } from '../../../core/apis/usage';
import { asObject, isObject, type Json, type JsonObject } from '../../../core/base/json';
import { isPrompt } from '../../decoding/fields';
import { named, plainName, usageOf } from '../../decoding/usage';
import { ALIASES } from './aliases';

const MAX_NESTING = 3;

export function isBilled(response: JsonObject): boolean {
  return ownUsage(response) !== undefined;
}

export function ownUsage(response: JsonObject): Json | undefined {
  return response.usage ?? response.usageMetadata ?? undefined;
}

/** The counts that stand in one of some objects, or else the only ones that lie deeper inside them. */
export function usageAmong(holders: JsonObject[]): Json | undefined {
  const places = placesIn(holders);
  const usage = holders.map(usageAt).find(Boolean) ?? soleOf(places, usageAt);
  return withWrites(usage, places);
}

/** Some objects and those inside them, outermost first, less the request and any sums over many calls. */
export function placesIn(outer: JsonObject[]): JsonObject[] {
  const places = new Set(outer);
  let level = outer;
  for (let depth = 0; depth < MAX_NESTING; depth++) {
    level = level.flatMap(objectsInside);
    for (const place of level) places.add(place);
  }
  return [...places];
}

function objectsInside(place: JsonObject): JsonObject[] {
  const inside: JsonObject[] = [];
  for (const [key, inner] of Object.entries(place)) {
    if (isObject(inner) && !isPrompt(inner) && !ALIASES.sums.test(plainName(key))) inside.push(inner);
  }
  return inside;
}

/** What lies under a name that is not known is taken only where nothing else could be meant. */
export function soleOf<T extends Json>(
  places: JsonObject[],
  find: (place: JsonObject) => T | undefined,
): T | undefined {
  const found = places.map(find).filter((one) => one !== undefined);
  const prompts = found.map((one) => readUsage(asObject(inProviderSpelling(ownUsage(asObject(one)) ?? one)))?.prompt);
  return new Set(prompts).size === 1 ? found[0] : undefined;
}

function usageAt(place: JsonObject): Json | undefined {
  const loose = Object.fromEntries(Object.entries(place).filter(([key]) => ALIASES.looseCount.test(plainName(key))));
  return [named(place, ALIASES.usage), loose].map(inProviderSpelling).find((usage) => readUsage(asObject(usage)));
}

/** Version 5 of the AI SDK has Claude's writes apart from its usage, and then leaves cached tokens out of the input. */
function withWrites(usage: Json | undefined, places: JsonObject[]): Json | undefined {
  const written = places.find((place) => place !== usage && place.cacheCreationInputTokens)?.cacheCreationInputTokens;
  const { inputTokens: input, outputTokens: output, cachedInputTokens: read, inputTokenDetails } = asObject(usage);
  return written && input !== undefined && !inputTokenDetails ? usageOf({ input, output, read, written }, true) : usage;
}

/** The same object where the counts have a provider's names. */
export function inProviderSpelling(usage: Json | undefined): Json | undefined {
  if (typeof named(usage, ALIASES.renamedCount) !== 'number' && readUsage(asObject(usage))) return usage;
  // A count may lie among the details, or have a dotted name such as `gen_ai.usage.cache_read.input_tokens`.
  const counts = Object.entries({ ...asObject(named(usage, ALIASES.details)), ...asObject(usage) });
  const flat = Object.fromEntries(counts.map(([key, count]) => [key.replace(/^.*usage\.|\./gi, ''), count]));
  const count = (name: 'input' | 'output' | 'read' | 'written' | 'total'): Json | undefined =>
    named(flat, ALIASES[name]);
  const stated = {
    input: count('input'),
    output: count('output'),
    read: count('read'),
    written: count('written'),
    total: count('total'),
  };
  // Anthropic's own names show that its way of counting was kept.
  const excludesCached = named(usage, /^cachereadinputtokens$/) !== undefined && named(usage, /^prompt/) === undefined;
  return usageOf(stated, excludesCached || undefined) ?? usage;
}
