import { asArray, asString, at, isObject, type Json } from '../base/json';
import type { Block } from '../model/block';
import { History } from '../model/history';
import type { Adapter } from './adapter';
import type { BlockStore } from './block-store';
import { ended, instructions, message, parts, tool } from './message';
import { readParams, type ParamPaths } from './params';

const PARAMS: ParamPaths = [
  ['toolChoice', 'generation_config.tool_choice'],
  ['effort', 'generation_config.thinking_level'],
  ['format', 'response_format'],
];

const SPEAKERS: Partial<Record<string, string>> = {
  user_input: 'user',
  model_output: 'assistant',
  system_input: 'system',
};

export const geminiInteractions: Adapter = {
  request({ request }, store) {
    const previous = asString(request.previous_interaction_id);
    return {
      tools: store.list('tools', asArray(request.tools), (raw, path) => [tool(store, path, raw)]),
      system: instructions(store, 'system_instruction', request.system_instruction),
      messages: Array.isArray(request.input)
        ? store.history('input', request.input, (raw, path) => step(store, path, raw, 'user'))
        : History.of(ended(parts(store, 'input', request.input, 'user'))),
      params: readParams(request, PARAMS, ['tools', 'system_instruction', 'input', 'previous_interaction_id']),
      caching: { turnedOffBy: request.cache_control === 'off' ? 'cache_control' : undefined },
      base: previous ? { id: previous, path: 'previous_interaction_id' } : undefined,
    };
  },
  reply: (response, store) =>
    asArray(response.steps ?? response.outputs)
      .flatMap((raw, i) => step(store, `response.steps[${i}]`, raw, 'assistant'))
      .filter(({ content }) => content.role === 'assistant'),
};

/** A step, a turn as earlier versions of the API had them, or a bare part, which `speaker` said. */
function step(store: BlockStore, path: string, raw: Json, speaker: string): Block[] {
  if (isObject(raw) && raw.role) return message(store, path, raw, ['content']);
  const type = asString(at(raw, 'type')) ?? '';
  const role = SPEAKERS[type];
  if (role) return ended(parts(store, `${path}.content`, at(raw, 'content'), role));
  if (type === 'function_result') return ended([store.block(path, raw, 'user')]);
  const isModels = /_call$|_result$|^thought$/.test(type);
  return ended([store.block(path, raw, isModels ? 'assistant' : speaker)]);
}
