import type { Call } from '../apis/call';
import { memoisedLast } from '../base/memoise';
import { modelKey } from '../providers';
import type { Provider } from '../providers/provider';

/** Names the cache that a call uses. */
export function scopeOf({ route, model }: Call): string {
  return scopeAt(route.provider, route.region, model);
}

/** The host's name, unless it made the model. A gateway of unknown kind is taken to pass requests on to the maker. */
export function resellerOf({ route, model }: Call): string | undefined {
  return resellerAt(route.provider, model);
}

const scopeAt = memoisedLast(
  (provider: Provider | undefined, region: string | undefined, model: string | null) =>
    `${resellerAt(provider, model) ?? ''} ${region ?? ''} ${modelKey(model)}`,
);

function resellerAt(provider: Provider | undefined, model: string | null): string | undefined {
  const isMaker = provider?.home !== undefined && provider.models?.test(modelKey(model));
  return provider?.id === 'local' || isMaker ? undefined : provider?.name;
}
