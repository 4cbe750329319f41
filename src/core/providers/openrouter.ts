import { PREFIX_CACHE, type Provider, type Rules, type Target } from './provider';
import { QWEN_EXPLICIT } from './qwen';

/** Many hosts run the open models, each with a cache of its own. These names stand for their makers. */
const MAKERS: Partial<Record<string, RegExp>> = {
  deepseek: /deepseek/i,
  kimi: /moonshot/i,
  qwen: /alibaba/i,
  glm: /z\.?ai/i,
  minimax: /minimax/i,
};

export const openrouter: Provider = {
  id: 'openrouter',
  name: 'OpenRouter',
  hosts: /(^|\.)openrouter\.ai$/,
  prefixes: ['openrouter'],
  home: 'openrouter.ai',
  resold: (rules, target) => ({ ...upstreamRules(rules, target), ignoresMessageMarks: true, routingKey: 'session_id' }),
  usage: { charge: [['cost', 1]] },
};

function upstreamRules(rules: Rules, { upstream }: Target): Rules {
  const maker = MAKERS[rules.provider ?? ''];
  if (maker && upstream && !maker.test(upstream)) return PREFIX_CACHE;
  // Qwen caches only what is marked here.
  return rules.provider === 'qwen' ? QWEN_EXPLICIT : rules;
}
