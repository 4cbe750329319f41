import type { Json } from '../base/json';
import { effortOf } from '../model/block';
import type { History } from '../model/history';
import type { Param, Prompt } from '../model/prompt';
import type { Rules } from '../providers/provider';

/** A prompt's parameters as the cache sees them, with those that follow from its content. */
export function keyParams(prompt: Prompt, rules: Rules, inherited: Param[] = []): Param[] {
  const params = prompt.params.flatMap((param): Param[] => {
    if (param.name !== 'effort') return [param];
    const own = { ...param, value: param.value === rules.defaultEffort ? null : param.value };
    // A client that changes effort by a message repeats it at the top level, where it then changes nothing.
    const isEcho = param.value !== null && param.value === effortInHistory(prompt.messages);
    const earlier = inherited.find(({ name, path }) => name === 'effort' && path === param.path);
    return [isEcho && earlier ? earlier : own, { ...own, name: 'echoedEffort' }];
  });
  return [
    ...params,
    { name: 'images', path: '', value: prompt.messages.has('image') || null },
    { name: 'citations', path: '', value: prompt.messages.has('citations') || null },
  ];
}

function effortInHistory(messages: History): Json | undefined {
  const last = messages.has('effort') ? messages.findLast(({ content }) => effortOf(content.value)) : undefined;
  return last && effortOf(last.content.value);
}
