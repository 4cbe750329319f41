import { isProxyUrl } from '../../variables';

/**
 * These stop at the mere sight of a base URL: `new AzureOpenAI({ endpoint })` throws, and Gemini CLI asks for a gateway's
 * login. The hook sees their requests without one.
 */
const OBJECTORS: Record<string | symbol, RegExp> = {
  OPENAI_BASE_URL: /\bnew _?AzureOpenAI\b/,
  GOOGLE_GEMINI_BASE_URL: /\bgetAuthTypeFromEnv\b/,
};

/** Only under `--proxy` and `--offline`, which set base URLs. */
export function hideOurBaseUrls(): void {
  if (!Object.keys(OBJECTORS).some((name) => isProxyUrl(process.env[name] ?? ''))) return;
  process.env = new Proxy(process.env, {
    get(env, name) {
      const value = Reflect.get(env, name) as string | undefined;
      const isOurs = Object.hasOwn(OBJECTORS, name) && isProxyUrl(value ?? '');
      return isOurs && OBJECTORS[name]?.test(String(new Error().stack)) ? undefined : value;
    },
    set: (env, name, value) => Reflect.set(env, name, value),
  });
}
