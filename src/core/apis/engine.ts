// A server on this machine may be a gateway or a mock that bills like a provider. Its answers tell an engine from those.
import { asArray, asNumber, asString, at, type JsonObject } from '../base/json';
import { isOwnHost } from '../providers/engines';
import { isWeights } from '../providers/local';
import type { EngineId } from '../providers/provider';
import type { Route } from './route';

/** The self-hosted engine that answered a request. */
export interface Engine {
  id: EngineId;
  /** How long it took over the part of the prompt that it did not read from its cache. */
  prefillMs: number | null;
  /** How long it took to have the model ready. */
  loadMs: number | null;
}

export const OLLAMA_PORT = '11434';

/** llama.cpp's Messages and Responses endpoints give no timings. Its ids have 32 letters and digits, in both cases. */
const LLAMA_CPP_ID = /^(chatcmpl-|resp_)(?=.*[A-Z])[A-Za-z\d]{32}$/;
/** Ollama passes these models on to its own servers. */
const OLLAMA_CLOUD = /[-:]cloud$/;

export function engineOf(response: JsonObject, route: Route, model: string | null): Engine | null {
  if (route.provider && route.provider.id !== 'local') return null;
  if (route.host === 'ollama.com' || OLLAMA_CLOUD.test(model ?? '')) return null;
  const id = identify(response, route, model ?? '');
  if (!id) return null;
  const prefillMs = asNumber(at(response.timings, 'prompt_ms')) ?? milliseconds(response.prompt_eval_duration);
  return { id, prefillMs, loadMs: milliseconds(response.load_duration) };
}

function identify(response: JsonObject, route: Route, model: string): EngineId | undefined {
  const fingerprint = asString(response.system_fingerprint) ?? '';
  if (at(response.timings, 'cache_n') !== undefined) return 'llama.cpp';
  if (response.prompt_eval_count !== undefined || fingerprint === 'fp_ollama') return 'ollama';
  // Companies that sell open models run these engines too, on many machines and at a price.
  if (!isOwnHost(route.host)) return undefined;
  if (route.port === OLLAMA_PORT) return 'ollama';
  if (route.host && LLAMA_CPP_ID.test(asString(response.id) ?? '')) return 'llama.cpp';
  if (fingerprint.startsWith('vllm-') || 'prompt_logprobs' in response || 'prompt_token_ids' in response) return 'vllm';
  if (at(asArray(response.choices)[0], 'matched_stop') !== undefined) return 'sglang';
  const isOwnServer = route.host !== '' || route.provider !== undefined;
  return isOwnServer && isWeights(asString(response.model) ?? model) ? 'other' : undefined;
}

function milliseconds(nanoseconds: unknown): number | null {
  return typeof nanoseconds === 'number' ? nanoseconds / 1e6 : null;
}
