// A request body that the program posts itself, with fetch, axios, httpx, requests or their like.
import type { Api } from '../../core/model/evidence';
import { ingredientsOf } from '../flow/values';
import { callsOwnCode, callSitesOf } from '../semantic/call-graph';
import { literalOf } from '../semantic/constants';
import { bindingOf } from '../semantic/scopes';
import { argumentFor, callOf } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { CallNode, Node } from '../syntax/tree';
import type { Framework } from './framework';
import { withoutHelper } from './imports';
import { argumentsOf, optionOf, optionsIn, optionsOfCall } from './options';
import { apiOfShape, bodyRequest } from './wire';

const PATHS: [RegExp, Api][] = [
  [/\/chat\/completions|\/api\/chat\b.*11434|11434.*\/api\/chat\b/s, 'openai-chat'],
  [/\/v1\/messages\b|\/messages['"`]/, 'anthropic'],
  [/\/responses\b/, 'openai-responses'],
  [/generateContent/i, 'gemini'],
];

export const http: Framework = {
  hint: /\b(fetch|post|stream|[rR]equest)\s*[(<]/,
  calls: /^(fetch|post|stream|request|Request|build_request)$/,
  requestAt(node) {
    const call = callOf(node);
    const given = call && !callsOwnCode(node) ? bodyOf(call) : undefined;
    if (!call || !given) return undefined;
    const body = optionsIn(given).options.size ? given : (passedFor(given) ?? given);
    const options = optionsIn(body);
    if (!optionOf(options, 'contents') && !(optionOf(options, 'model') && optionOf(options, 'messages', 'input')))
      return undefined;
    const addresses = argumentsOf(call)
      .slice(0, 2)
      .filter((arg) => !arg.contains(given));
    const urls = addresses.flatMap(ingredientsOf).filter(({ kind }) => kind === 'string');
    const path = urls.map(({ text }) => text).join(' ');
    // A page that posts to its own server sends no request to a model.
    const isOwnRoute = constantOf(addresses[0] ?? node)?.startsWith('/') === true && call.name === 'fetch';
    const api = PATHS.find(([pattern]) => pattern.test(path))?.[1] ?? (isOwnRoute ? undefined : apiOfShape(options));
    if (!api || /count_?tokens|embeddings|moderations/i.test(path)) return undefined;
    const request = bodyRequest(node, api, options, { kind: 'record', node: body });
    return { ...request, prompts: [body], endpoint: [...request.endpoint, ...addresses] };
  },
};

/** The object that is sent as JSON. */
function bodyOf(call: CallNode): Node | undefined {
  const options = optionsOfCall(call, call.name === 'fetch' ? 1 : -1);
  const body =
    optionOf(options, 'json', 'body', 'content', 'data') ?? (call.name === 'post' ? call.args[1] : undefined);
  if (!body) return undefined;
  let serialiser = callOf(literalOf(body));
  if (serialiser?.name === 'encode') serialiser = callOf(serialiser.receiver);
  return serialiser && /^(stringify|dumps)$/.test(serialiser.name) ? serialiser.args[0] : body;
}

/**
 * Where the body is a parameter of a helper that posts anything: the argument of the first call that passes a request.
 */
function passedFor(body: Node): Node | undefined {
  const [parameter] = bindingOf(withoutHelper(body))?.definitions ?? [];
  const fn = parameter?.kind === 'parameter' && !parameter.path.length ? parameter.node.closest('function') : undefined;
  if (!fn || !parameter) return undefined;
  const bodies = callSitesOf(fn).flatMap((call) => argumentFor(call, fn, parameter.node) ?? []);
  return bodies.find((each) => apiOfShape(optionsIn(each)));
}
