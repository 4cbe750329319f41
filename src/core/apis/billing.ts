import { asArray, asObject, asString, at, isObject, type Json, type JsonObject } from '../base/json';
import type { Usage } from '../model/prompt';
import { OLLAMA_PORT } from './engine';
import type { Route } from './route';
import { readUsage, statedCharge, usageIn } from './usage';

export interface Billing {
  /** What the request as a whole was billed. */
  usage: Usage | null;
  /** The figures of the first pass over the prompt. They differ from `usage` where server tools or compaction ran. */
  firstPass: Usage | null;
  /** The dollars that the provider, or else the log, says were charged. */
  charge: number | null;
  /** The provider's own reason for a miss. */
  diagnosis: string | null;
}

export function readBilling(response: JsonObject, route: Route): Billing {
  const figures = usageIn(response);
  const own = readUsage(figures, route.provider?.id === 'xai');
  const passes = asArray(figures.iterations).map(asObject);
  const compactions = passes.filter(({ type }) => type === 'compaction');
  const overPrompt = passes.filter(({ type }) => type === 'message' || type === 'compaction');
  const first = overPrompt.length > 1 || compactions.length ? overPrompt[0] : response.usage_at_start;
  // The totals leave out a compaction's pass, though it is billed.
  const usage = compactions.map((pass) => readUsage(pass)).reduce(sum, own);
  if (usage) usage.multiPass = first !== undefined || ranServerTools(response, figures);
  // Ollama fills in a count of zero in this format, whatever it read.
  if (usage?.read === 0 && route.port === OLLAMA_PORT && figures.input_tokens_details) usage.read = null;
  const reason =
    at(response, 'diagnostics', 'cache_miss_reason', 'type') ?? at(response, 'prompt_cache_diagnostics', 'reason');
  return {
    usage,
    firstPass: (first ? readUsage(asObject(first)) : null) ?? usage,
    charge: usage && statedCharge(figures),
    diagnosis: asString(reason) ?? null,
  };
}

/** The provider's words about a request that it refused. */
export function errorOf(response: JsonObject): string | null {
  const { error, message, Message, detail } = response;
  // OpenRouter wraps the words of the provider behind it.
  const words = isObject(error) ? [at(error, 'metadata', 'raw'), error.message] : [error, message, Message, detail];
  return words.map(asString).find(Boolean) ?? null;
}

function sum(a: Usage | null, b: Usage | null): Usage | null {
  if (!a || !b) return a ?? b;
  const both = (key: 'read' | 'written' | 'writtenLong'): number | null =>
    a[key] === null && b[key] === null ? null : (a[key] ?? 0) + (b[key] ?? 0);
  return {
    prompt: a.prompt + b.prompt,
    read: both('read'),
    written: both('written'),
    writtenLong: both('writtenLong'),
    output: a.output + b.output,
    multiPass: true,
  };
}

function ranServerTools(response: JsonObject, usage: JsonObject): boolean {
  const isServerCall = (item: Json): boolean =>
    /^(server_tool_use|mcp_tool_use|(web_search|file_search|code_interpreter|mcp)_call)$/.test(
      asString(at(item, 'type')) ?? '',
    );
  const counts = Object.values(asObject(usage.server_tool_use));
  return counts.some(Boolean) || asArray(response.content ?? response.output).some(isServerCall);
}
