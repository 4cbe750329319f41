import { HOUR, MINUTE, PREFIX_CACHE, type Provider, type Rules } from './provider';

const KIMI: Rules = { ...PREFIX_CACHE, provider: 'kimi', minimum: 256, ttl: 5 * MINUTE, step: 256 };

const CODING_PLAN = 'api.kimi.com';

export const kimi: Provider = {
  id: 'kimi',
  name: 'Kimi',
  hosts: /(^|\.)(moonshot\.(ai|cn)|kimi\.(com|ai))$/,
  prefixes: ['moonshot'],
  models: /kimi|^moonshot-/,
  home: 'api.moonshot.ai',
  hasOwnCache: true,
  rules: ({ host }) =>
    host === CODING_PLAN ? { ...KIMI, longestTtl: 30 * MINUTE } : { ...KIMI, longTtl: HOUR, writeFees: [1, 2] },
  usage: { places: ['choices.0.usage'], read: ['cached_tokens'] },
};
