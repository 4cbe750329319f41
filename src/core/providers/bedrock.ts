import { MARKED_CACHE, type Provider } from './provider';

export const bedrock: Provider = {
  id: 'bedrock',
  name: 'Bedrock',
  hosts: /^bedrock.*\.(amazonaws\.com|api\.aws)$/,
  prefixes: ['bedrock', 'bedrock_converse'],
  models: /amazon\.nova/,
  rules: () => ({
    ...MARKED_CACHE,
    provider: 'bedrock',
    minimum: 1000,
    writeFees: [1, 1],
    invalidates: { toolChoice: 'tools' },
    mostBreakpoints: 4,
  }),
  usage: { written: ['cacheWriteInputTokens'], besideInput: ['cacheWriteInputTokens'] },
};
