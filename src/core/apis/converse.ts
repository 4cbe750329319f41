import { asArray, at } from '../base/json';
import type { Block, Mark } from '../model/block';
import { type Layers } from '../model/prompt';
import type { Adapter } from './adapter';
import { type BlockStore } from './block-store';
import { message, parts, tool } from './message';
import { markOf } from './normalise';
import { readParams, type ParamPaths } from './params';

const PARAMS: ParamPaths = [
  ['format', 'outputConfig.textFormat'],
  ['toolChoice', 'toolConfig.toolChoice'],
  ['thinking', 'additionalModelRequestFields.thinking'],
  ['effort', 'additionalModelRequestFields.output_config.effort'],
  ['effort', 'outputConfig.effort'],
];

export const converse: Adapter = {
  request({ request }, store) {
    const tools = asArray(at(request, 'toolConfig', 'tools'));
    const layers = {
      tools: store.list('toolConfig.tools', tools, (raw, path) => [tool(store, path, raw)]),
      system: store.list('system', asArray(request.system), (raw, path) => [store.block(path, raw, 'system')]),
      messages: store.history('messages', asArray(request.messages), (raw, path) =>
        message(store, path, raw, ['content']),
      ),
    };
    return {
      ...foldCachePoints(layers, store),
      params: readParams(request, PARAMS, ['system', 'messages']),
      caching: {},
    };
  },
  reply: (response, store) =>
    parts(store, 'response.output.message.content', at(response, 'output', 'message', 'content'), 'assistant'),
};

/** A cache point is a list element of its own, and marks whatever stands before it. */
function foldCachePoints(layers: Layers, store: BlockStore): Layers {
  const markIn = (block: Block | undefined): Mark | undefined => markOf(block?.content.value.cachePoint);
  const tools: Block[] = [];
  const system: Block[] = [];
  const markEnd = (mark: Mark): void => {
    const filled = system.length ? system : tools;
    const before = filled.pop();
    if (before) filled.push({ ...before, mark });
  };
  for (const [blocks, folded] of [
    [layers.tools, tools],
    [layers.system, system],
  ] as const) {
    for (const block of blocks) {
      const mark = markIn(block);
      if (mark) markEnd(mark);
      else folded.push(block);
    }
  }
  const opening = markIn(layers.messages.at(0));
  if (opening) markEnd(opening);
  const messages = layers.messages.rewrite(store.memo('cache points'), (done, block) => {
    const mark = markIn(block);
    return mark && done.withMarkAt(done.length - 1, mark);
  });
  return { tools, system, messages };
}
