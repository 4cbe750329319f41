import { asArray, asNumber, asObject, asString, asText, at, type Json, type JsonObject } from '../json';
import type { Usage } from '../prompt';

export interface Billing {
  /** What the request as a whole was billed. */
  usage: Usage | null;
  /** The figures of the first pass over the prompt. They differ from `usage` where server tools ran. */
  firstPass: Usage | null;
  /** The provider's own reason for a miss. */
  diagnosis: string | null;
}

/** Gateways answer in another spelling than they are asked in, so the usage object decides how it is read. */
export function readBilling(response: JsonObject): Billing {
  const figures = asObject(response.usage ?? response.usageMetadata);
  const usage = readUsage(figures);
  const passes = asArray(figures.iterations).filter((pass) => at(pass, 'type') === 'message');
  const first = response.usage_at_start ?? (passes.length > 1 ? passes[0] : undefined);
  if (usage) usage.multiPass = first !== undefined || ranServerTools(response, figures);
  const reason =
    at(response, 'diagnostics', 'cache_miss_reason', 'type') ?? at(response, 'prompt_cache_diagnostics', 'reason');
  return {
    usage,
    firstPass: (first ? readUsage(asObject(first)) : null) ?? usage,
    diagnosis: asString(reason) ?? null,
  };
}

function readUsage(usage: JsonObject): Usage | null {
  const figure = (...paths: string[]): number | null => {
    // A log that went through a spreadsheet or a database holds its figures as text.
    const found = paths.map((path) => asText(at(usage, ...path.split('.')))).find((text) => /^\d{1,12}$/.test(text));
    return found === undefined ? null : Number(found);
  };
  const read = figure(
    'cache_read_input_tokens',
    'cacheReadInputTokens',
    'input_tokens_details.cached_tokens',
    'cached_input_tokens',
    'prompt_tokens_details.cached_tokens',
    'prompt_cache_hit_tokens',
    'cachedContentTokenCount',
  );
  const written = figure(
    'cache_creation_input_tokens',
    'cacheWriteInputTokens',
    'input_tokens_details.cache_write_tokens',
    'prompt_tokens_details.cache_write_tokens',
  );
  const input = figure('prompt_tokens', 'promptTokenCount', 'input_tokens', 'inputTokens');
  if (input === null) return null;
  // Anthropic and Converse count only the uncached rest as input.
  const isRest = 'inputTokens' in usage || (!('prompt_tokens' in usage) && Object.keys(usage).some(isAnthropicField));
  const prompt = isRest ? input + (read ?? 0) + (written ?? 0) : input;
  if (prompt === 0) return null;
  const longDetail = asArray(usage.cacheDetails).find((detail) => at(detail, 'ttl') === '1h');
  const writtenLong = figure(
    'cache_creation.ephemeral_1h_input_tokens',
    'input_tokens_details.cache_write_tokens_details.ttl_12h_tokens',
  );
  const output = figure('output_tokens', 'outputTokens', 'completion_tokens', 'candidatesTokenCount') ?? 0;
  return {
    prompt,
    // Gemini leaves out a count of zero.
    read: read ?? ('promptTokenCount' in usage || (isRest && written !== null) ? 0 : null),
    written,
    writtenLong: writtenLong ?? asNumber(at(longDetail, 'inputTokens')) ?? null,
    output: output + (figure('thoughtsTokenCount') ?? 0),
    multiPass: false,
  };
}

function isAnthropicField(key: string): boolean {
  return key === 'cache_read_input_tokens' || key === 'cache_creation_input_tokens';
}

function ranServerTools(response: JsonObject, usage: JsonObject): boolean {
  const isServerCall = (item: Json): boolean =>
    /^(server_tool_use|mcp_tool_use|(web_search|file_search|code_interpreter|mcp)_call)$/.test(
      asString(at(item, 'type')) ?? '',
    );
  const counts = Object.values(asObject(usage.server_tool_use));
  return counts.some(Boolean) || asArray(response.content ?? response.output).some(isServerCall);
}
