import { asArray, asObject, asString, at, isObject, without, type Json, type JsonObject } from '../base/json';
import type { Block } from '../model/block';
import { History } from '../model/history';
import type { Adapter } from './adapter';
import type { BlockStore } from './block-store';
import { ended, instructions, message, parts, tool } from './message';
import { readParams, within, type ParamPaths } from './params';

export const gemini: Adapter = {
  request({ request }, store) {
    // Code Assist wraps the body, and the SDKs take all but the contents under `config`.
    const [root, body] = isObject(request.request) ? ['request.', request.request] : ['', request];
    const [inner, settings] = isObject(body.config) ? ['config.', body.config] : ['', body];
    const system = spelling(settings, 'systemInstruction');
    const stored = spelling(settings, 'cachedContent');
    const generation = inner ? 'config' : spelling(body, 'generationConfig');
    const generating = (camel: string): string => `${generation}.${spelling(asObject(body[generation]), camel)}`;
    const params: ParamPaths = [
      ['toolChoice', inner + spelling(settings, 'toolConfig')],
      ['thinking', generating('thinkingConfig')],
      ['format', generating('responseSchema')],
      ['format', generating('responseJsonSchema')],
    ];
    const pathOf = (field: string): string => root + inner + field;
    const tools = Array.isArray(settings.tools)
      ? store.list(pathOf('tools'), settings.tools, (raw, path) => declarations(store, path, raw))
      : declarations(store, pathOf('tools'), settings.tools ?? {});
    const name = asString(settings[stored]);
    const control = spelling(settings, 'cacheControl');
    const isOff = asString(at(settings, control, 'mode'))?.toUpperCase() === 'OFF';
    return {
      tools: name ? [store.gap(pathOf(stored), 'stored', name), ...tools] : tools,
      system: at(settings, system, 'parts')
        ? instructions(store, `${pathOf(system)}.parts`, at(settings, system, 'parts'))
        : instructions(store, pathOf(system), settings[system]),
      messages: Array.isArray(body.contents)
        ? store.history(`${root}contents`, body.contents, (raw, path) => content(store, path, raw))
        : History.of(content(store, `${root}contents`, body.contents ?? {})),
      params: within(root, readParams(body, params, ['tools', system, 'contents', stored])),
      caching: { explicitOnly: name !== undefined, turnedOffBy: isOff ? `${pathOf(control)}.mode` : undefined },
    };
  },
  reply: (response, store) =>
    parts(store, 'response.parts', at(asArray(response.candidates)[0], 'content', 'parts'), 'assistant'),
};

/** The SDKs take a bare part in place of a user's turn. */
function content(store: BlockStore, path: string, raw: Json): Block[] {
  const isPart = isObject(raw) && Object.keys(raw).length > 0 && !('parts' in raw) && !('role' in raw);
  return isPart ? ended([store.block(path, raw, 'user')]) : message(store, path, raw, ['parts']);
}

function declarations(store: BlockStore, path: string, raw: Json): Block[] {
  if (!isObject(raw)) return [tool(store, path, raw)];
  const field = spelling(raw, 'functionDeclarations');
  const builtIn = without(raw, field);
  const functions = asArray(raw[field]).map((one, i) => tool(store, `${path}.${field}[${i}]`, one));
  const hasBuiltIn = Object.values(builtIn).some((value) => value !== null);
  return hasBuiltIn ? [...functions, tool(store, path, raw, builtIn)] : functions;
}

/** The API takes every field in camel case and in snake case. */
function spelling(object: JsonObject, camel: string): string {
  const snake = camel.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return snake in object ? snake : camel;
}
