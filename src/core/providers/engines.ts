// The engines that people host themselves. They cache the tokens that a chat template renders, and the reply after them.
// llama.cpp and Ollama were run. vLLM and SGLang follow their source.
import type { PromptLayer } from '../model/exchange';
import { LAYERS, SYSTEM_FIRST } from '../model/prompt';
import { PREFIX_CACHE, type EngineId, type Rules } from './provider';

const ENGINE: Rules = { ...PREFIX_CACHE, provider: 'local', cachesReplies: true, tokenizer: 'template' };

/** They read to the token, but the last tokens of a reply may be cut otherwise once they are part of a prompt. */
const EXACT = 16;

export const ENGINES: Record<EngineId, { name: string; room: string; rules: Rules }> = {
  'llama.cpp': {
    name: 'llama.cpp',
    room: 'Give llama-server more slots (--parallel) or more memory for idle prompts (--cache-ram)',
    rules: { ...ENGINE, engine: 'llama.cpp', slack: EXACT },
  },
  ollama: {
    name: 'Ollama',
    room: 'Give Ollama more slots (OLLAMA_NUM_PARALLEL)',
    rules: { ...ENGINE, engine: 'ollama', slack: EXACT },
  },
  // Its blocks have 16 tokens, but several hundred on a recurrent model, so it keeps the wide margin.
  vllm: {
    name: 'vLLM',
    room: 'Give vLLM more memory for its cache (--gpu-memory-utilization)',
    rules: { ...ENGINE, engine: 'vllm', step: 16, omitsZeroRead: true },
  },
  // Its pages have one token, but 64 or 128 with some attention backends.
  sglang: {
    name: 'SGLang',
    room: 'Give SGLang more memory for its cache (--mem-fraction-static)',
    rules: { ...ENGINE, engine: 'sglang', slack: 128, omitsZeroRead: true },
  },
  other: {
    name: 'The server',
    room: 'Give the server more room for its cache',
    rules: { ...ENGINE, engine: 'other' },
  },
};

/** The layers of a prompt in the order in which a cache holds them. */
export function cacheOrder({ engine }: Rules): readonly PromptLayer[] {
  return engine ? SYSTEM_FIRST : LAYERS;
}

/** An address that is not public: a number, a bare name, or a name in a private domain. */
export function isOwnHost(host: string): boolean {
  return /^([\d.]+|\[.*\]|[^.]*|.*\.(localhost|local|lan|internal|svc|home\.arpa|ts\.net))$/.test(host);
}
