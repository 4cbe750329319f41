// Tells the provider and its rules from a model's name and a URL. Source analysis asks too, so nothing heavy is imported.
import { memoised } from '../base/memoise';
import { anthropic, parseClaude } from './anthropic';
import { azure } from './azure';
import { bedrock } from './bedrock';
import { deepseek } from './deepseek';
import { doubao } from './doubao';
import { glm } from './glm';
import { google } from './google';
import { groq } from './groq';
import { kimi } from './kimi';
import { isWeights, local } from './local';
import { minimax } from './minimax';
import { mistral } from './mistral';
import { openai } from './openai';
import { openrouter } from './openrouter';
import { PREFIX_CACHE, type Provider, type Rules, type Target } from './provider';
import { qwen } from './qwen';
import { vertex } from './vertex';
import { xai } from './xai';

/** Where a usage object has several spellings of one figure, that of the first provider counts. */
export const PROVIDERS: Provider[] = [
  openai,
  anthropic,
  google,
  bedrock,
  vertex,
  azure,
  openrouter,
  deepseek,
  kimi,
  qwen,
  glm,
  minimax,
  doubao,
  xai,
  groq,
  mistral,
  local,
];

/** A model's name and a base URL, as code or a log spells them. Either may be unknown. */
export interface Endpoint {
  model?: string | null;
  url?: string;
}

/** The provider whose cache serves an endpoint. That of a cloud or a gateway is the model's maker. */
export function providerOf(endpoint: Endpoint): Provider | undefined {
  const host = hostProviderOf(endpoint);
  if (host?.hasOwnCache) return host;
  const model = endpoint.model ?? '';
  const name = bareName(model);
  const maker =
    isWeights(model) && !isFineTuned(model) ? undefined : PROVIDERS.find(({ models }) => models?.test(name));
  // A server on this machine may be a gateway, or stand in for a provider in a test.
  if (host === local) return prefixProviderOf(model) === local ? local : (maker ?? (model ? local : undefined));
  return maker ?? (host?.home && host.rules && !model ? host : undefined);
}

/** Whom a request is sent to, whoever made the model. */
export function hostProviderOf({ model, url }: Endpoint): Provider | undefined {
  const host = hostOf(url);
  const named = host ? PROVIDERS.find(({ hosts }) => hosts.test(host)) : undefined;
  return named && named !== local ? named : (prefixProviderOf(model ?? '') ?? named);
}

/** For an endpoint that no provider claims, these are plain prefix matching, and their `provider` is null. */
export function rulesFor(endpoint: Endpoint, request: Omit<Target, 'model' | 'host'> = {}): Rules {
  const target = { ...request, model: bareName(endpoint.model ?? ''), host: hostOf(endpoint.url) };
  const rules = providerOf(endpoint)?.rules?.(target) ?? PREFIX_CACHE;
  return hostProviderOf(endpoint)?.resold?.(rules, target) ?? rules;
}

/** One name for a model under all its aliases, hosts and snapshots, such as `claude-sonnet-4.5`. */
export function modelKey(model: string | null): string {
  return keyOf(model ?? '');
}

const keyOf = memoised((model) => {
  const name = unprefixed(model);
  const claude = isFineTuned(name) ? undefined : parseClaude(name);
  return claude ? `claude-${claude.tier}-${claude.version}` : name;
});

/** Code may hold only the start of a URL, or a host with no scheme. */
export function hostOf(url: string | undefined): string {
  return /^(?:[a-z][\w+.-]*:\/\/)?(?:[^/?#]*@)?(\[[^\]]*\]|[^/?#:]*)/i.exec(url ?? '')?.[1]?.toLowerCase() ?? '';
}

/** The rest of a fine-tuned model's id is its owner's choice, and says nothing about the model. */
function bareName(model: string): string {
  const name = unprefixed(model);
  return /(?:^|:)ft:([^:]*)/.exec(name)?.[1] ?? name.replace(/^(openai|azure_openai):/, '');
}

function unprefixed(model: string): string {
  return model.slice(model.lastIndexOf('/') + 1).toLowerCase();
}

function isFineTuned(model: string): boolean {
  return /(^|[:/])ft:/.test(model);
}

function prefixProviderOf(model: string): Provider | undefined {
  const prefix = /^([\w-]+)[/:](?!\d+b|latest)/.exec(model)?.[1];
  const named = prefix ? PROVIDERS.find(({ prefixes }) => prefixes?.includes(prefix)) : undefined;
  return named ?? PROVIDERS.find(({ modelIds }) => modelIds?.test(model));
}
