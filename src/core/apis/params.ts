import { at, isObject, without, type Json, type JsonObject } from '../base/json';
import { once } from '../base/memoise';
import type { Param, ParamName } from '../model/prompt';

/** Where an API keeps each parameter. */
export type ParamPaths = [name: ParamName, path: string][];

/** Fields that set how a reply is sampled, delivered or filed, and never what the model reads. */
const OUTSIDE_THE_PROMPT = new Set(
  `model stream stream_options max_tokens max_output_tokens max_completion_tokens max_tool_calls temperature top_p top_k
  n seed stop stop_sequences frequency_penalty presence_penalty logit_bias logprobs top_logprobs user safety_identifier
  metadata client_metadata labels requestMetadata store include background type generate stream_id moderation usage
  diagnostics safeguards thread previous_response_id conversation cache_control prompt_cache_options container
  prompt_cache_retention anthropic_version anthropic_beta betas inferenceConfig safetySettings safety_settings modelId
  service_tier serviceTier performanceConfig cacheControl cachedContent session_id id request_id timeout
  extra_headers latency latency_ms duration duration_ms`
    .split(/\s+/)
    .flatMap((name) => [name, name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())]),
);

/** For each of an API's parameters: the keys that lead to it, and what it is in the many requests that lack it. */
const placesOf = once((paths: ParamPaths) =>
  paths.map(([name, path]) => {
    const [field = '', ...inner] = path.split('.');
    const absent: Param = { name, path, value: null };
    return { field, inner, absent };
  }),
);

/** The parameters of a request: each known one, set or not, and every field that is neither known nor in `layers`. */
export function readParams(request: JsonObject, paths: ParamPaths, layers: string[]): Param[] {
  const places = placesOf(paths);
  const params = places.map(({ field, inner, absent }) => {
    if (request[field] === undefined) return absent;
    const { name, path } = absent;
    return { name, path, value: plain(name, at(request[field], ...inner)) };
  });
  for (const path in request) {
    if (OUTSIDE_THE_PROMPT.has(path) || layers.includes(path) || places.some(({ field }) => field === path)) continue;
    params.push({ name: 'unknown', path, value: request[path] ?? null });
  }
  return params;
}

/** The parameters of a body that lies under `prefix` in the request. */
export function within(prefix: string, params: Param[]): Param[] {
  return params.map((param) => ({ ...param, path: prefix + param.path }));
}

/** Spelling out a default changes nothing. */
function plain(name: ParamName, value: Json | undefined): Json {
  if (value === undefined || value === null) return null;
  const word = isObject(value) && Object.keys(value).length === 1 ? (value.type ?? Object.keys(value)[0]) : value;
  switch (name) {
    case 'toolChoice':
      return word === 'auto' ? null : value;
    case 'thinking':
      return isObject(value)
        ? without(value, 'display', 'block_binding', 'includeThoughts', 'include_thoughts')
        : value;
    case 'format':
      return word === 'text' ? null : value;
    case 'parallelTools':
      return value === true ? null : value;
    case 'verbosity':
      return value === 'medium' ? null : value;
    case 'speed':
    case 'serviceTier':
      return value === 'auto' || value === 'default' || value === 'standard' ? null : value;
    default:
      return value;
  }
}
