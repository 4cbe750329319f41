import { PREFIX_CACHE, type Provider } from './provider';

export const doubao: Provider = {
  id: 'doubao',
  name: 'Doubao',
  hosts: /\.(volces|bytepluses)\.com$/,
  prefixes: ['volcengine'],
  models: /doubao/,
  hasOwnCache: true,
  rules: () => ({ ...PREFIX_CACHE, provider: 'doubao', minimum: 1024 }),
};
