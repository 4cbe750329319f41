import { MARKED_CACHE, PREFIX_CACHE, type Provider } from './provider';

export const minimax: Provider = {
  id: 'minimax',
  name: 'MiniMax',
  hosts: /(^|\.)(minimax\.(io|chat)|minimaxi\.com)$/,
  models: /minimax/,
  home: 'api.minimax.io',
  hasOwnCache: true,
  rules({ model, api, isMarked }) {
    // Only the M2 series obeys markers, and only in Anthropic's format.
    const takesMarkers = api === 'anthropic' && model.includes('minimax-m2');
    return takesMarkers && isMarked
      ? { ...MARKED_CACHE, provider: 'minimax', minimum: 512, writeFees: [1.25, 1.25] }
      : { ...PREFIX_CACHE, provider: 'minimax', minimum: 512, prefersMarkers: takesMarkers };
  },
};
