// A server on this machine of which little is known. Where its answers show an engine, `engines.ts` has the rules.
import { PREFIX_CACHE, type Provider } from './provider';

export const local: Provider = {
  id: 'local',
  name: 'a local server',
  hosts: /^(localhost|.+\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]|host\.docker\.internal)$/,
  prefixes: ['ollama', 'ollama_chat', 'hosted_vllm', 'lm_studio', 'llamafile'],
  rules: () => ({ ...PREFIX_CACHE, provider: 'local', cachesReplies: true }),
  usage: {
    places: [''],
    input: ['prompt_eval_count'],
    read: ['prompt_eval_cached_count'],
    output: ['eval_count'],
  },
};

/** Whether a name is that of weights which anyone can serve, and not of a model on its maker's API. */
export function isWeights(model: string): boolean {
  return /(^|[-_:/x])\d+(\.\d+)?b\b|gguf|:latest$|^accounts\/|(^|\/)(deepseek-ai|zai-org|minimaxai)\//i.test(model);
}
