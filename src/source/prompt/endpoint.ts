// The model and the host of a request, as far as the code tells them.
import type { Evidence } from '../../core/model/evidence';
import { providerOf, rulesFor, type Endpoint } from '../../core/providers';
import type { Rules } from '../../core/providers/provider';
import { STEPS, trace } from '../flow/trace';
import type { ModelRequest } from '../frameworks/framework';
import { callOf } from '../syntax/shapes';
import { constantOf, decode } from '../syntax/strings';

const MAKES_CLAUDE = /^(anthropic|createAnthropic|ChatAnthropic)$/;
const MAX_STRINGS_PER_CALL = 20;

/** The model and URL of a request. A model that the traffic shows is preferred to one that the code names. */
export function endpointOf({ api, endpoint }: ModelRequest, evidence?: Evidence): Endpoint {
  const nodes = endpoint.flatMap((each) => trace(each, STEPS.nearby)).map(({ node }) => node);
  const texts = nodes
    .filter((node) => node.kind === 'call' || node.kind === 'string')
    .flatMap((node) => node.all('string').slice(0, MAX_STRINGS_PER_CALL));
  const url = texts.map((node) => decode(node).text).find((text) => /^https?:\/\//.test(text));
  if (evidence?.model && (!api || api === evidence.api)) return { model: evidence.model, url };
  const names = texts.map(constantOf).filter((text) => text && /^\S+$/.test(text) && providerOf({ model: text }));
  const providers = new Set(names.map((model) => providerOf({ model })));
  if (providers.size === 1) return { model: names[0], url };
  const isClaude = api === 'anthropic' || nodes.some((node) => MAKES_CLAUDE.test(callOf(node)?.name ?? ''));
  return { model: isClaude && !providers.size ? 'claude' : undefined, url };
}

export function rulesOf(request: ModelRequest, evidence?: Evidence): Rules {
  return rulesFor(endpointOf(request, evidence));
}

/** Whether the provider caches nothing unless the request has a marker. */
export function needsMarker(request: ModelRequest, evidence?: Evidence): boolean {
  return rulesOf(request, evidence).entries === 'marked';
}
