import { MARKED_CACHE, PREFIX_CACHE, type Provider, type Rules } from './provider';

export const QWEN_EXPLICIT: Rules = { ...MARKED_CACHE, provider: 'qwen', writeFees: [1.25, 1.25] };

export const qwen: Provider = {
  id: 'qwen',
  name: 'Qwen',
  hosts: /(dashscope|maas).*\.aliyuncs\.com$/,
  prefixes: ['dashscope'],
  models: /qwen|^qwq/,
  hasOwnCache: true,
  // Any marker turns the implicit cache off.
  rules: ({ isMarked }) => (isMarked ? QWEN_EXPLICIT : { ...PREFIX_CACHE, provider: 'qwen', minimum: 1024 }),
  usage: { written: ['prompt_tokens_details.cache_creation_input_tokens'] },
};
