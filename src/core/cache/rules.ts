import type { Call } from '../apis/call';
import { hasMarker, type Prompt } from '../model/prompt';
import { rulesFor } from '../providers';
import { ENGINES } from '../providers/engines';
import type { Rules } from '../providers/provider';

const known = new Map<string, Rules>();

/** The host and the model that answered decide, not the wire format. */
export function rulesOf({ model, served, route, api, engine }: Call, prompt: Prompt): Rules {
  if (engine) return ENGINES[engine.id].rules;
  const isMarked = hasMarker(prompt);
  const key = `${served} ${model} ${route.host} ${route.upstream} ${api} ${isMarked}`;
  let rules = known.get(key);
  if (!rules) {
    const of = (name: string | null): Rules =>
      rulesFor({ model: name, url: route.host }, { api, isMarked, upstream: route.upstream });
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
