import { asArray, at } from '../base/json';
import { LAYERS, type Block, type Layers } from '../model/prompt';
import type { Adapter } from './adapter';
import { message, parts, tool } from './message';
import { markOf } from './normalise';
import { readParams, type ParamPaths } from './params';

const PARAMS: ParamPaths = [
  ['format', 'outputConfig.textFormat'],
  ['toolChoice', 'toolConfig.toolChoice'],
  ['thinking', 'additionalModelRequestFields.thinking'],
  ['effort', 'additionalModelRequestFields.output_config.effort'],
];

export const converse: Adapter = {
  request({ request }, store) {
    const tools = asArray(at(request, 'toolConfig', 'tools'));
    const layers = {
      tools: store.list('toolConfig.tools', tools, (raw, path) => [tool(store, path, raw)]),
      system: store.list('system', asArray(request.system), (raw, path) => [store.block(path, raw, 'system')]),
      messages: store.list('messages', asArray(request.messages), (raw, path) =>
        message(store, path, raw, ['content']),
      ),
    };
    return { ...foldCachePoints(layers), params: readParams(request, PARAMS, ['system', 'messages']), caching: {} };
  },
  reply: (response, store) =>
    parts(store, 'response.output.message.content', at(response, 'output', 'message', 'content'), 'assistant'),
};

/** A cache point is a list element of its own, and marks whatever stands before it. */
function foldCachePoints(layers: Layers): Layers {
  const folded: Layers = { tools: [], system: [], messages: [] };
  let filled: Block[] = [];
  for (const layer of LAYERS) {
    for (const block of layers[layer]) {
      const mark = markOf(block.content.value.cachePoint);
      if (!mark) (filled = folded[layer]).push(block);
      const before = mark && filled.pop();
      if (before) filled.push({ ...before, mark });
    }
  }
  return folded;
}
