import { HOUR, PREFIX_CACHE, type Provider } from './provider';

export const groq: Provider = {
  id: 'groq',
  name: 'Groq',
  hosts: /(^|\.)groq\.com$/,
  prefixes: ['groq'],
  home: 'api.groq.com',
  hasOwnCache: true,
  rules: ({ model }) => ({
    ...PREFIX_CACHE,
    provider: 'groq',
    minimum: model === '' || model.includes('gpt-oss') ? 128 : Infinity,
    ttl: 2 * HOUR,
  }),
  usage: { places: ['x_groq.usage'] },
};
