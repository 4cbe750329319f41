import { at, type Json } from '../base/json';
import type { Block, Param, Prompt } from '../model/prompt';
import type { Rules } from '../providers/provider';

/** A prompt's parameters as the cache sees them, with those that follow from its content. */
export function keyParams(prompt: Prompt, rules: Rules, inherited: Param[] = []): Param[] {
  const has = (trait: 'hasImage' | 'hasCitations'): Json =>
    prompt.messages.some(({ content }) => content[trait]) || null;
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
    { name: 'images', path: '', value: has('hasImage') },
    { name: 'citations', path: '', value: has('hasCitations') },
  ];
}

function effortInHistory(messages: Block[]): Json | undefined {
  const effort = ({ content }: Block): Json | undefined =>
    at(content.value.output_config ?? content.value.reasoning, 'effort');
  const last = messages.findLast(effort);
  return last && effort(last);
}
