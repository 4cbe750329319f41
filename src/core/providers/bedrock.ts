import { parseClaude } from './anthropic';
import { MARKED_CACHE, type Provider, type Rules, type Target } from './provider';

export const bedrock: Provider = {
  id: 'bedrock',
  name: 'Bedrock',
  hosts: /^bedrock.*\.(amazonaws\.com|api\.aws)$/,
  prefixes: ['bedrock', 'bedrock_converse'],
  modelIds: /(^|[/.])anthropic\.claude/,
  models: /amazon\.nova/,
  rules: () => ({
    ...MARKED_CACHE,
    provider: 'bedrock',
    minimum: 1000,
    maximum: 20_000,
    writeFees: [1, 1],
    invalidates: { toolChoice: 'tools' },
    mostBreakpoints: 4,
  }),
  resold: onBedrock,
  usage: { written: ['cacheWriteInputTokens'], besideInput: ['cacheWriteInputTokens'] },
};

function onBedrock(rules: Rules, { model, host }: Target): Rules {
  if (rules.provider === 'openai') return { ...rules, longTtl: undefined };
  if (rules.entries !== 'marked') return rules;
  const claude = parseClaude(model);
  return {
    ...rules,
    minimum: claude?.tier === 'opus' && claude.version === 4.7 ? 4096 : rules.minimum,
    refusesTopLevelMarker: !host.startsWith('bedrock-mantle'),
    mayCacheUnmarked: true,
  };
}
