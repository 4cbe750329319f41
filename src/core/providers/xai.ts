import { PREFIX_CACHE, type Provider } from './provider';

export const xai: Provider = {
  id: 'xai',
  name: 'xAI',
  hosts: /(^|\.)x\.ai$/,
  models: /grok/,
  home: 'api.x.ai',
  hasOwnCache: true,
  rules: () => ({
    ...PREFIX_CACHE,
    provider: 'xai',
    minimum: 64,
    step: 64,
    cachesReplies: true,
    routingKey: 'x-grok-conv-id header or prompt_cache_key',
  }),
  usage: { charge: [['cost_in_usd_ticks', 1e-10]] },
};
