import { HOUR, PREFIX_CACHE, type Provider } from './provider';

/** China's public holidays that have a fixed date. */
const HOLIDAYS = ['01-01', '05-01', '05-02', '10-01', '10-02', '10-03'];
const OFF_PEAK_HOUR = 12;

export const deepseek: Provider = {
  id: 'deepseek',
  name: 'DeepSeek',
  hosts: /(^|\.)deepseek\.com$/,
  models: /deepseek/,
  home: 'api.deepseek.com',
  hasOwnCache: true,
  rules: () => ({
    ...PREFIX_CACHE,
    provider: 'deepseek',
    minimum: 128,
    // Published as "hours to days".
    ttl: 2 * HOUR,
    longestTtl: 72 * HOUR,
    step: 128,
    readsWholeUnits: true,
    cachesReplies: true,
  }),
  alias(model) {
    if (!model.startsWith('claude')) return model;
    return model.includes('opus') ? 'deepseek-v4-pro' : 'deepseek-flash';
  },
  // The library knows the peak hours, which lie between 01 and 10 UTC, but not that they hold on working days only.
  pricedAt(time) {
    const date = new Date(time);
    const isDayOff = [0, 6].includes(date.getUTCDay()) || HOLIDAYS.includes(date.toISOString().slice(5, 10));
    return isDayOff && date.getUTCHours() >= 1 && date.getUTCHours() < 10 ? date.setUTCHours(OFF_PEAK_HOUR) : time;
  },
  usage: { read: ['prompt_cache_hit_tokens'] },
};
