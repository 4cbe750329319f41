// Calls that send a prompt to a model: through an SDK, a framework or the program's own wrapper.
import type { Api } from '../../core/evidence';
import type { SourceFile } from '../syntax/file';
import { once } from '../memo';
import { literalOf } from '../flow/precision';
import { writesTo } from '../flow/writes';
import type { Node } from '../syntax/node';
import { callOf, entriesOf, optionsOf, returnsOf, unwrap, type Call } from '../syntax/shapes';
import { isHistory } from './messages';

export interface Request {
  node: Node;
  /** The wire format, where the call tells it. */
  api: Api | undefined;
  /** Its named arguments, also those that come from an object built beforehand. */
  options: Map<string, Node>;
  messages: Node | undefined;
  /** Some of its arguments come from where they cannot be seen. */
  open: boolean;
}

const APIS: [RegExp, Api][] = [
  [/\bmessages\.(create|stream|parse|tool_?[rR]unner)$/, 'anthropic'],
  [/\bresponses\.(create|stream|parse)$/, 'openai-responses'],
  [/\bcompletions\.(create|stream|parse|runTools)$/, 'openai-chat'],
  [/\bgenerate_?[cC]ontent(_?[sS]tream)?$/, 'gemini'],
  [/\b(converse(_stream)?|Converse(Stream)?Command)$/, 'converse'],
];
const FRAMEWORK = /^((generate|stream)(Text|Object)|a?completion)$/;
const TAKES_MESSAGES =
  /^(a?invoke|a?stream|a?generate|chat|a?complete|run|run_sync|run_streamed|(call|ask|query)_?(llm|LLM|[mM]odel))$/;
const RUNS_CHAIN = /^a?(invoke|stream)$/;

const MAY_HOLD_REQUEST =
  /\b(messages|responses|completions)\s*\??\.\s*(create|stream|parse|tool|runTools)|messages\W{0,2}\s*[:=,}]|generate_?content|converse|\b(a?completion|(generate|stream)(text|object))\b|\b(a?invoke|a?stream|a?generate|chat|a?complete|(call|ask|query)_?(llm|model))\(|\.run\w*\([^)]{0,80}(messages|history|conversation|input\s*[:=])/i;

export const mayHoldRequest = (file: SourceFile): boolean => MAY_HOLD_REQUEST.test(file.text);

/** The calls in a file that may be requests. `requestOf` decides, since that can depend on other files. */
export const requestCallsIn = once((file: SourceFile): Node[] =>
  file.root.all('call').filter((node) => {
    const call = callOf(node);
    if (!call) return false;
    if (FRAMEWORK.test(call.name) || TAKES_MESSAGES.test(call.name) || apiOf(call)) return true;
    const keys = optionsOf(call).map(({ key }) => key);
    return (
      keys.some((key) => /^(messages|input)$/.test(key)) &&
      keys.some((key) => /^(model(Id)?|tools|system\w*)$/.test(key))
    );
  }),
);

export function requestOf(node: Node): Request | undefined {
  const call = callOf(node)!;
  const request: Request = { node, api: apiOf(call), options: new Map(), messages: undefined, open: false };
  const { options } = request;
  for (const { key, value } of call.keywords) options.set(key, value);
  const list = TAKES_MESSAGES.test(call.name) ? call.args.slice(0, 2).find(isMessageList) : undefined;
  const holdsOptions = (arg: Node): boolean =>
    arg !== list && (arg === call.args[0] || arg.kind === 'spread' || arg.kind === 'object');
  for (const arg of call.args.filter(holdsOptions)) addOptions(request, arg, 0);
  const slot = RUNS_CHAIN.test(call.name) && !request.api ? historyAmong(options) : undefined;
  request.messages = options.get('messages') ?? slot ?? options.get('input') ?? options.get('contents') ?? list;
  // Text messages are also sent with `messages.create`.
  if (request.api) return options.has('model') || request.messages || request.open ? request : undefined;
  return request.messages || FRAMEWORK.test(call.name) ? request : undefined;
}

/** A LangChain template takes the conversation under a name that the program chooses. */
function historyAmong(options: Request['options']): Node | undefined {
  return [...options].find(
    ([key, value]) => /(history|messages)$/i.test(key) || (value.kind !== 'call' && isHistory(value)),
  )?.[1];
}

function isMessageList(arg: Node): boolean {
  return isHistory(arg) || /^\[[^]*(role|Message)\b/.test(literalOf(arg).text);
}

function apiOf({ callee, name }: Call): Api | undefined {
  if (!/^(create|stream|parse|tool|runTools|generate|[cC]onverse)/.test(name)) return undefined;
  const text = callee.text.slice(-200).replace(/[\s?]/g, '');
  return text.includes('threads.') ? undefined : APIS.find(([pattern]) => pattern.test(text))?.[1];
}

function addOptions(request: Request, source: Node, depth: number): void {
  const node = unwrap(source.kind === 'spread' ? (source.children[0] ?? source) : source);
  const call = callOf(node);
  if (node.kind === 'object' || call?.name === 'dict') {
    for (const { key, value } of call?.keywords ?? entriesOf(node)) request.options.set(key, value);
    for (const child of node.children) if (child.kind === 'spread') addOptions(request, child, depth + 1);
    return;
  }
  if (call && depth < 4) for (const built of builtFor(call)) addOptions(request, built, depth + 1);
  const writes = node.kind === 'name' && depth < 4 ? writesTo(node) : [];
  request.open ||= !writes.length || writes.some(({ kind }) => kind === 'parameter' || kind === 'import');
  for (const write of writes) {
    if (write.kind === 'insert' && write.keys.length === 1) request.options.set(write.keys[0]!, write.value);
    else if (write.kind === 'value' && write.value && !write.path.length) addOptions(request, write.value, depth + 1);
  }
}

/** What a helper returns, if it works for this call alone. Options that it shares hold other callers' values too. */
function builtFor({ node }: Call): Node[] {
  const [fn, another] = node.symbols.callees(node);
  const returned = fn && !another ? returnsOf(fn) : [];
  const isOptions = returned.length === 1 && /\b(model|messages)\b/.test(fn!.text);
  return isOptions && node.symbols.callSites(fn!).length === 1 ? returned : [];
}
