import type { Provider } from './provider';

export const azure: Provider = {
  id: 'azure',
  name: 'Azure',
  hosts: /\.azure\.com$/,
  prefixes: ['azure', 'azure_openai', 'azure_ai'],
};
