import { variableIn, type Environment } from '../../system/environment';
import type { Capture } from '../capture';
import { OFFLINE_VARIABLE } from '../hooks/protocol';
import { isHttpUrl } from '../upstreams';
import { VARIABLES, VENDOR_URLS } from '../variables';
import { divertedPath } from './address';
import type { OfflineProvider } from './provider';

/** Without these, the SDKs do not start, or look for a key in the user's files. */
const ALWAYS_SET = [
  'ANTHROPIC_API_KEY',
  'OPENAI_API_KEY',
  'GEMINI_API_KEY',
  'AWS_ACCESS_KEY_ID',
  'AWS_SECRET_ACCESS_KEY',
];

const PROVIDERS =
  `AI21 AI_GATEWAY ANTHROPIC ARK AWS AZURE BASETEN BEDROCK CEREBRAS CLAUDE CLOUDFLARE CO CODEX COHERE DASHSCOPE
  DATABRICKS DEEPINFRA DEEPSEEK FIREWORKS GEMINI GLM GOOGLE GROK GROQ HELICONE HF HUGGINGFACE HUGGINGFACEHUB KIMI LANGCHAIN
  LANGSMITH LITELLM LLM MINIMAX MISTRAL MODEL MOONSHOT NEBIUS NOVITA NVIDIA OLLAMA OPENAI OPENROUTER PERPLEXITY PERPLEXITYAI
  PORTKEY QWEN REPLICATE SAMBANOVA SILICONFLOW TOGETHER TOGETHERAI VERTEX VERTEXAI VOYAGE XAI ZAI ZHIPU ZHIPUAI`.split(
    /\s+/,
  );
const PROVIDER_KEY = new RegExp(
  `(?:^|_)(?:${PROVIDERS.join('|')})_(?:\\w+_)?(?:API_?)?(?:KEYS?|TOKEN)(?:_BEDROCK|_\\d+)?$`,
  'i',
);
/** Such as OPENAI_MAX_TOKEN and LLM_CACHE_KEY. */
const SETTING = /_(?:MAX|CACHE)_/i;

/**
 * The variables that keep a program offline. `names` are the variables that it could get from its environment or an env
 * file. Other providers' keys are not set, because a program may choose its provider by the key that it finds.
 */
export async function offlineVariables(
  capture: Capture,
  { origin }: OfflineProvider,
  env: Environment,
  names: string[],
): Promise<Record<string, string>> {
  const upstreams = VARIABLES.map(({ name, provider }) => {
    const own = variableIn(env, name) ?? '';
    const meant = new URL(isHttpUrl(own) ? own : VENDOR_URLS[provider]);
    return [name, origin + divertedPath(meant)] as const;
  });
  const baseUrls = await capture.proxy(Object.fromEntries(upstreams));
  const keys = [...ALWAYS_SET, ...names.filter((name) => PROVIDER_KEY.test(name) && !SETTING.test(name))];
  return {
    ...Object.fromEntries(keys.map((name) => [name, 'offline'])),
    ...baseUrls,
    [OFFLINE_VARIABLE]: `${new URL(origin).port},${capture.address.port}`,
  };
}
