import type { Call } from '../apis/call';
import { modelKey } from '../providers';

/** Names the cache that a call uses. */
export function scopeOf(call: Call): string {
  return `${resellerOf(call) ?? ''} ${call.route.region ?? ''} ${modelKey(call.model)}`;
}

/** The host's name, unless it made the model. A gateway of unknown kind is taken to pass requests on to the maker. */
export function resellerOf({ route: { provider }, model }: Call): string | undefined {
  const isMaker = provider?.home !== undefined && provider.models?.test(modelKey(model));
  return provider?.id === 'local' || isMaker ? undefined : provider?.name;
}
