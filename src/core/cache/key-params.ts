import { at, type Json } from '../base/json';
import { effortOf } from '../model/block';
import type { History } from '../model/history';
import { sameParams, type Param, type Prompt } from '../model/prompt';
import type { Rules } from '../providers/provider';

/** A request whose parameters are worked out already. */
interface Earlier {
  prompt: Prompt;
  rules: Rules;
  params: Param[];
}

/** A prompt's parameters as the cache sees them, with those that follow from its content. */
export function keyParams(prompt: Prompt, rules: Rules, parent: Earlier | null, previous?: Earlier): Param[] {
  const { messages } = prompt;
  const other = parent ?? previous;
  const isAlike = other?.rules === rules && other.prompt.params === prompt.params;
  if (isAlike && !bearsOnParams(messages) && !bearsOnParams(other.prompt.messages)) return other.params;
  const inherited = parent?.params ?? [];
  const params: Param[] = [];
  for (const param of prompt.params) {
    if (param.name !== 'effort') {
      params.push(isDefaultThinking(param, rules) ? { ...param, value: null } : param);
      continue;
    }
    const { path } = param;
    const value = param.value === rules.defaultEffort ? null : param.value;
    // A client that changes effort by a message repeats it at the top level, where it then changes nothing.
    const isEcho = param.value !== null && param.value === effortInHistory(messages);
    const earlier = isEcho && inherited.find((other) => other.name === 'effort' && other.path === path);
    params.push(earlier || { name: 'effort', path, value }, { name: 'echoedEffort', path, value });
  }
  params.push(
    { name: 'images', path: '', value: messages.has('image') || null },
    { name: 'citations', path: '', value: messages.has('citations') || null },
  );
  // Most requests have their parent's parameters, and then share the list.
  return sameParams(params, inherited) ? inherited : params;
}

function isDefaultThinking({ name, value }: Param, { thinksByDefault }: Rules): boolean {
  return name === 'thinking' && at(value, 'type') === (thinksByDefault ? 'adaptive' : 'disabled');
}

function bearsOnParams(messages: History): boolean {
  return messages.has('effort') || messages.has('image') || messages.has('citations');
}

function effortInHistory(messages: History): Json | undefined {
  const last = messages.has('effort') ? messages.findLast(({ content }) => effortOf(content.value)) : undefined;
  return last && effortOf(last.content.value);
}
