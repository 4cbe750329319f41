import { isProxyUrl } from '../../variables';
import { wrap } from './guarded';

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
  const real = process.env;
  const hiding = new Proxy(real, {
    get(env, name) {
      const value = Reflect.get(env, name) as string | undefined;
      const isOurs = Object.hasOwn(OBJECTORS, name) && isProxyUrl(value ?? '');
      return isOurs && OBJECTORS[name]?.test(String(new Error().stack)) ? undefined : value;
    },
    set: (env, name, value) => Reflect.set(env, name, value),
  });
  process.env = hiding;
  // No proxy can be cloned.
  wrap(globalThis, 'structuredClone', (_self, args, clone) =>
    clone(...args.map((arg) => (arg === hiding ? real : arg))),
  );
}
