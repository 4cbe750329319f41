// What an edit must leave as it was, besides the text: the settings of each request, and the tools that it may call.
import { toolName } from '../apis/message';
import { excerpt, list } from '../base/format';
import { asText, type Json } from '../base/json';
import type { Evidence } from '../model/evidence';
import type { ParamName } from '../model/prompt';
import type { Rerun } from '../reruns/rerun';
import { toolsOf } from '../reruns/tools';
import { isSearch } from '../turns/tool-calls';
import type { Turn } from '../turns/turn';

/** The fields that shape a reply and are no part of the cache key, so that `Prompt.params` lacks them. */
const REPLY_FIELDS = `stream max_tokens max_completion_tokens max_output_tokens temperature top_p top_k n stop
  stop_sequences frequency_penalty presence_penalty inferenceConfig generationConfig generation_config`.split(/\s+/);

/** These serve the cache itself, or may hold an id of the run. */
const FREE_PARAMS: ParamName[] = ['cacheKey', 'betas', 'unknown'];

/** A sentence for each setting or tool that differs between a request and its repeat, unless the fault was about it. */
export function changedSettings({ pairs }: Rerun, { cause, param }: Evidence): string[] {
  // Another model takes other settings, and a fork is mended by taking those of its parent.
  if (cause === 'model-changed' || cause === 'unsafe-fork') return [];
  const isAboutTools = cause === 'tool-set-changed';
  const changes = new Set<string>();
  for (const [turn, repeat] of pairs) {
    const old = settingsOf(turn, isAboutTools);
    const fresh = settingsOf(repeat, isAboutTools);
    for (const name of new Set([...old.keys(), ...fresh.keys()])) {
      if (name === param || old.get(name) === fresh.get(name)) continue;
      changes.add(
        `${name} was ${excerpt(old.get(name) ?? 'not set')}, and is ${excerpt(fresh.get(name) ?? 'not set')}`,
      );
    }
    const offered = callableTools(turn);
    const nowOffered = callableTools(repeat);
    const gone = offered.filter((name) => !nowOffered.includes(name));
    // A deferred tool is seen only if the model searches for it, so it does not count as newly offered.
    const deferred = isAboutTools ? repeat.prompt.deferred.map(toolName) : [];
    const extra = nowOffered.filter((name) => !offered.includes(name) && !deferred.includes(name));
    if (gone.length) changes.add(`A request no longer offers ${list(gone.map((name) => excerpt(name)))}`);
    if (extra.length) changes.add(`A request now offers ${list(extra.map((name) => excerpt(name)))} too`);
  }
  return [...changes];
}

function settingsOf({ prompt, call }: Turn, isAboutTools: boolean): Map<string, string> {
  const settings = new Map<string, string>();
  const note = (name: string, value: Json | undefined): void => {
    if (value !== undefined && value !== null && value !== false) settings.set(name, asText(value));
  };
  note('model', prompt.model);
  for (const field of REPLY_FIELDS) note(field, call.exchange.request[field]);
  for (const { name, path, value } of prompt.params) {
    if (!FREE_PARAMS.includes(name) && !(isAboutTools && name === 'toolChoice')) note(path, value);
  }
  return settings;
}

/** The tools that a request defines, or those of them that its tool choice allows. */
function callableTools({ prompt }: Turn): string[] {
  const names = toolsOf(prompt)
    .map(toolName)
    .filter((name) => !isSearch(name));
  const choice = asText(prompt.params.filter(({ name }) => name === 'toolChoice').map(({ value }) => value));
  const isLimited = /allowed_?(?:tools|function)/i.test(choice);
  return isLimited ? names.filter((name) => choice.includes(JSON.stringify(name))) : names;
}
