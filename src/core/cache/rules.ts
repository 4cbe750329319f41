import type { Call } from '../apis/call';
import { memoisedLast } from '../base/memoise';
import type { Api } from '../model/evidence';
import { hasMarker, type Prompt } from '../model/prompt';
import { rulesFor } from '../providers';
import { ENGINES } from '../providers/engines';
import type { Rules } from '../providers/provider';

const known = new Map<string, Rules>();

/** The host and the model that answered decide, not the wire format. */
export function rulesOf({ model, served, route, api, engine }: Call, prompt: Prompt): Rules {
  if (engine) return ENGINES[engine.id].rules;
  return lastRules(model, served, route.host, route.upstream, api, hasMarker(prompt));
}

const lastRules = memoisedLast(rulesOfEndpoint);

function rulesOfEndpoint(
  model: string | null,
  served: string | null,
  host: string,
  upstream: string | undefined,
  api: Api,
  isMarked: boolean,
): Rules {
  const key = `${served} ${model} ${host} ${upstream} ${api} ${isMarked}`;
  let rules = known.get(key);
  if (!rules) {
    const of = (name: string | null): Rules => rulesFor({ model: name, url: host }, { api, isMarked, upstream });
    // Bedrock can hide the model behind a profile. Markers in such a request show it to be Claude.
    const isUnnamed = model === null || model.includes('application-inference-profile');
    const isClaude = isUnnamed && isMarked && (api === 'anthropic' || api === 'converse');
    // A gateway's answer may lack the prefix that names the host, or hold an alias of its own.
    const names = served && !model?.endsWith(served) ? [served, model] : [model];
    const found = [...names, ...(isClaude ? ['claude'] : [])].map(of);
    rules = found.find(({ provider }) => provider && provider !== 'local') ?? found[0] ?? of(null);
    known.set(key, rules);
  }
  return rules;
}
