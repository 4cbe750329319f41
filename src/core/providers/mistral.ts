import { PREFIX_CACHE, type Provider } from './provider';

export const mistral: Provider = {
  id: 'mistral',
  name: 'Mistral',
  hosts: /(^|\.)mistral\.ai$/,
  prefixes: ['mistral'],
  models: /(mis|minis|codes|magis|devs|pix|vox)tral/,
  home: 'api.mistral.ai',
  hasOwnCache: true,
  rules: () => ({ ...PREFIX_CACHE, provider: 'mistral', minimum: 64, step: 64, routingKey: 'prompt_cache_key' }),
  usage: { read: ['num_cached_tokens', 'prompt_token_details.cached_tokens'] },
};
