import { PREFIX_CACHE, type Provider } from './provider';

export const glm: Provider = {
  id: 'glm',
  name: 'GLM',
  hosts: /(^|\.)(bigmodel\.cn|z\.ai)$/,
  prefixes: ['zai'],
  models: /glm-/,
  home: 'api.z.ai',
  hasOwnCache: true,
  rules: () => ({ ...PREFIX_CACHE, provider: 'glm', minimum: 500 }),
};
