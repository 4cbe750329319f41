import { asArray, asString, at, isObject, without, type Json, type JsonObject } from '../json';
import type { Block } from '../prompt';
import type { Adapter } from './adapter';
import type { BlockStore } from './block-store';
import { message, parts, tool } from './message';
import { readParams, type ParamPaths } from './params';

export const gemini: Adapter = {
  request({ request }, store) {
    const system = spelling(request, 'systemInstruction');
    const config = spelling(request, 'generationConfig');
    const stored = spelling(request, 'cachedContent');
    const params: ParamPaths = [
      ['toolChoice', spelling(request, 'toolConfig')],
      ['thinking', `${config}.thinkingConfig`],
      ['format', `${config}.responseSchema`],
      ['format', `${config}.responseJsonSchema`],
    ];
    const tools = Array.isArray(request.tools)
      ? store.list('tools', request.tools, (raw, path) => declarations(store, path, raw))
      : declarations(store, 'tools', request.tools ?? {});
    const name = asString(request[stored]);
    return {
      tools: name ? [store.gap(stored, 'stored', name), ...tools] : tools,
      system: isObject(request[system])
        ? parts(store, `${system}.parts`, at(request, system, 'parts'), 'system')
        : parts(store, system, request[system], 'system'),
      messages: Array.isArray(request.contents)
        ? store.list('contents', request.contents, (raw, path) => message(store, path, raw, ['parts']))
        : message(store, 'contents', request.contents ?? {}, ['parts']),
      params: readParams(request, params, ['tools', system, 'contents', stored]),
      caching: { explicitOnly: name !== undefined },
    };
  },
  reply: (response, store) =>
    parts(store, 'response.parts', at(asArray(response.candidates)[0], 'content', 'parts'), 'assistant'),
};

function declarations(store: BlockStore, path: string, raw: Json): Block[] {
  if (!isObject(raw)) return [tool(store, path, raw)];
  const field = spelling(raw, 'functionDeclarations');
  const builtIn = without(raw, field);
  const functions = asArray(raw[field]).map((one, i) => tool(store, `${path}.${field}[${i}]`, one));
  return Object.keys(builtIn).length ? [...functions, tool(store, path, raw, builtIn)] : functions;
}

/** The API takes every field in camel case and in snake case. */
function spelling(object: JsonObject, camel: string): string {
  const snake = camel.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return snake in object ? snake : camel;
}
