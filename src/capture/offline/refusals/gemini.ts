// What Gemini's generateContent refuses.
import { asString, type JsonObject } from '../../../core/base/json';
import { names, objectsIn, refusal, type CheckedRequest, type ProviderRefusal } from './refusal';

/** The API takes each field in camel case and in snake case. */
const FIELDS = names(`model contents systeminstruction tools toolconfig generationconfig safetysettings cachedcontent
  cachecontrol labels servicetier store modelarmorconfig`);

export function* geminiRefusals({ request, isForMaker }: CheckedRequest): Generator<ProviderRefusal> {
  // Code Assist wraps the request in fields of its own.
  if (request.request) return;
  const given = Object.keys(request).filter((field) => request[field] !== null);
  const fields = new Map(given.map((field) => [field.replaceAll('_', '').toLowerCase(), field]));
  for (const [name, field] of isForMaker ? fields : []) {
    if (!FIELDS.includes(name))
      yield refusal(`Invalid JSON payload received. Unknown name "${field}": Cannot find field.`);
  }
  if (fields.has('cachedcontent') && ['systeminstruction', 'tools', 'toolconfig'].some((name) => fields.has(name))) {
    yield refusal('CachedContent can not be used with a request that sets system_instruction, tools or tool_config.');
  }
  let open = 0;
  for (const content of objectsIn(request.contents)) {
    if (!['user', 'model', 'function', 'tool', ''].includes(asString(content.role) ?? '')) {
      yield refusal('Please use a valid role: user, model.');
    }
    const answers = countParts(content, /^function_?response$/i);
    const calls = countParts(content, /^function_?call$/i);
    if (answers > open)
      yield refusal('Please ensure that function response turn comes immediately after a function call turn.');
    else if (open > 0 && !answers && content.role !== 'model') {
      yield refusal('Please ensure that each function call turn is followed by its function responses.');
      open = 0;
    }
    open = Math.max(0, open - answers) + calls;
  }
}

function countParts({ parts }: JsonObject, field: RegExp): number {
  return objectsIn(parts).filter((part) => Object.keys(part).some((key) => field.test(key) && part[key])).length;
}
