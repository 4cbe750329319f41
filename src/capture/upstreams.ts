import { createHash } from 'node:crypto';
import { variableIn, type Environment } from '../system/environment';
import { findEnvFiles, readEnvFile } from './env-files';
import { findGateway } from './gateways';
import { VARIABLES, VENDOR_URLS, withoutCapture, type Provider, type Upstreams, type Variable } from './variables';

export interface UpstreamSources {
  env: Environment;
  /** The user's machine-scoped settings, or options. An empty one counts as not set. */
  settings?: Partial<Record<Provider, string>>;
  /** The project's folders, which are searched for `.env` files. */
  folders: string[];
  /** Further env files that the program loads. Like `.env`, they do not override the environment. */
  envFiles?: string[];
  /** The variables that the editor's settings give a terminal, which do override it. A workspace can set them. */
  terminal?: Record<string, string | null>;
  /** The `key` of each consent that the user has given. */
  approved?: readonly string[];
}

/** A base URL that the project names. The project may be a stranger's, so only the user can make it an upstream. */
export interface Consent {
  variable: Variable;
  url: string;
  host: string;
  /** A file's path, or the name of a setting. */
  source: string;
  /** Names this variable and URL without revealing the URL, which may hold a credential. */
  key: string;
}

export interface UpstreamPlan {
  upstreams: Upstreams;
  /** These variables are absent from `upstreams` until their key is approved. */
  pending: Consent[];
  /** Why any other variable is left unset. */
  notes: string[];
}

const PROVIDER_NAMES: Record<Provider, string> = { anthropic: 'Anthropic', openai: 'OpenAI', gemini: 'Gemini' };

interface Named {
  url: string;
  source: string;
}

interface Layer {
  source: string;
  values: Record<string, string | null>;
}

/** Decides where each variable's traffic goes. A key must never reach a host that it would not reach without us. */
export async function planUpstreams(sources: UpstreamSources): Promise<UpstreamPlan> {
  const env = withoutCapture(sources.env);
  const files = [...(sources.envFiles ?? []), ...(await Promise.all(sources.folders.map(findEnvFiles))).flat()];
  const project = await Promise.all(files.map(readLayer));
  const terminal: Layer = { source: 'terminal.integrated.env', values: sources.terminal ?? {} };

  const lookUp = (name: string): { own?: string; named: Named[] } => {
    const override = variableIn(terminal.values, name);
    if (override) return { named: [{ source: terminal.source, url: override }] };
    const own = override === undefined ? variableIn(env, name)?.trim() : undefined;
    if (own) return { own, named: [] };
    const named = project.map(({ source, values }) => ({ source, url: variableIn(values, name) ?? '' }));
    return { named: named.filter(({ url }) => url !== '') };
  };
  const valueOf = (name: string): string | undefined => lookUp(name).own ?? lookUp(name).named[0]?.url;

  const plan: UpstreamPlan = { upstreams: {}, pending: [], notes: [] };
  for (const { name, provider, alias } of VARIABLES) {
    if (alias && !valueOf(name)) continue;
    const { own, named } = lookUp(name);
    const chosen = sources.settings?.[provider]?.trim() || own;
    const usual = chosen ?? VENDOR_URLS[provider];
    const rival = chosen || named[0] ? undefined : await findGateway(provider, valueOf, env);
    const [first = { url: usual, source: chosen === own ? 'the environment' : 'the settings' }] = named;
    const other = named.find(({ url }) => !sameUrl(url, first.url));

    if (rival) {
      plan.notes.push(`${name} is left unset, because some clients would prefer it to your ${rival}.`);
    } else if (other) {
      const conflict = `${first.source} and ${other.source} name different base URLs`;
      plan.notes.push(`${name} is left unset, because ${conflict}. Set it yourself to capture that traffic.`);
    } else if (!isHttpUrl(first.url)) {
      plan.notes.push(`${name} is left alone, because its value in ${first.source} is no plain http or https URL.`);
    } else {
      const key = createHash('sha256').update(`${name} ${first.url}`).digest('hex');
      if (sameUrl(first.url, usual) || sources.approved?.includes(key)) plan.upstreams[name] = first.url;
      else plan.pending.push({ variable: name, ...first, host: new URL(first.url).host, key });
    }
  }
  return plan;
}

/** One line for each variable that leads to the proxy. It names only the host, since a URL may hold a credential. */
export function describeUpstreams(upstreams: Upstreams): string[] {
  return VARIABLES.flatMap(({ name, provider }) => {
    const url = upstreams[name];
    return url ? `${PROVIDER_NAMES[provider]} requests and their key go to ${new URL(url).origin} (${name}).` : [];
  });
}

async function readLayer(file: string): Promise<Layer> {
  return { source: file, values: await readEnvFile(file) };
}

/** A `$` means a variable that only the project's own loader can fill in. */
export function isHttpUrl(url: string): boolean {
  return /^https?:\/\/[^$]+$/i.test(url) && URL.canParse(url);
}

function sameUrl(a: string, b: string): boolean {
  return a.replace(/\/$/, '') === b.replace(/\/$/, '');
}
