import type { Call } from '../apis/call';
import { hostOf } from '../apis/endpoint';
import { modelKey } from './rules';

const HOSTS: [RegExp, string][] = [
  [/amazonaws\.com$/, 'Bedrock'],
  [/aiplatform\.googleapis\.com$/, 'Vertex'],
  [/azure\.com$/, 'Azure'],
  [/openrouter\.ai$/, 'OpenRouter'],
];

/** Names the cache that a call uses. */
export function scopeOf(call: Call): string {
  return `${hostKind(call)} ${modelKey(call.model)}`;
}

/** A gateway of unknown kind is taken to pass requests on to the vendor. */
export function hostKind({ exchange }: Call): string {
  const host = hostOf(exchange.url);
  return HOSTS.find(([pattern]) => pattern.test(host))?.[1] ?? "the vendor's API";
}
