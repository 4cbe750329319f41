// The requests that a fix can work on: those that lint knows, and bodies, templates and single prompts too.
import { memo } from '../../memo';
import { requestOf, type Request } from '../../prompt/requests';
import type { Node } from '../../syntax/node';
import { callOf, entriesOf, nameOf } from '../../syntax/shapes';

export interface Sending extends Request {
  /** The conversation, or the text of its only turn. */
  messages: Node;
  /** A new turn that a LangChain template adds after the conversation. */
  turn?: Node | undefined;
}

const SENDS =
  /^(create|stream|parse|a?invoke|astream|a?completion|(generate|stream)(Text|Object)?|run(_sync|_streamed)?)$/;

export function sendingAt(node: Node): Sending | undefined {
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (!call) return node.kind === 'object' ? bodyAt(node) : undefined;
  const known = requestOf(node);
  const options =
    known?.options ??
    new Map(
      call.args
        .slice(0, 1)
        .flatMap(entriesOf)
        .map(({ key, value }) => [key, value]),
    );
  const open =
    known?.open === true && (known.messages !== call.args[0] || call.args.some(({ kind }) => kind === 'spread'));
  const request = { node, api: known?.api, options, open };
  if (!SENDS.test(call.name) && !known?.api)
    return options.has('messages') ? { ...request, messages: options.get('messages')! } : undefined;

  const turn = options.get('input') ?? options.get('question') ?? options.get('query');
  const history = options.get('messages') ?? options.get('chat_history') ?? options.get('history');
  if (history) return { ...request, messages: history, turn };
  const isAgent = /^run/.test(call.name) && /agent|runner/i.test(nameOf(call.receiver ?? call.args[0] ?? node));
  const positional = isAgent ? call.args.at(-1) : /invoke$/.test(call.name) ? call.args[0] : undefined;
  const isOpaque = options.size > 0 || node.symbols.callees(node).length > 0;
  const messages = known?.messages ?? turn ?? options.get('prompt') ?? (isOpaque ? undefined : positional);
  return messages && { ...request, messages };
}

/** The innermost call of a model that holds a node. */
export function sendingAround(node: Node): Sending | undefined {
  for (let at: Node | undefined = node; at; at = at.parent) {
    const request = at.kind === 'call' ? sendingAt(at) : undefined;
    if (request) return request;
  }
  return undefined;
}

/** Whether running this code can send the request. */
export function leadsTo(node: Node, request: Request): boolean {
  const { functions, calls } = waysTo(request.node);
  return functions.has(node) || calls.some((call) => node.contains(call));
}

/** The request, the calls of the function that holds it, the calls of theirs, and so on. */
const waysTo = memo(
  (request: Node): { functions: Set<Node>; calls: Node[] } => {
    const functions = new Set<Node>();
    const calls = [request];
    for (const call of calls) {
      for (
        let fn = call.closest('function');
        fn && !functions.has(fn) && functions.size < 100;
        fn = fn.closest('function')
      ) {
        functions.add(fn);
        calls.push(...fn.symbols.callSites(fn).map(({ node }) => node));
      }
    }
    return { functions, calls };
  },
  { functions: new Set<Node>(), calls: [] },
);

function bodyAt(node: Node): Sending | undefined {
  const options = new Map(entriesOf(node).map(({ key, value }) => [key, value]));
  const messages = options.get('messages') ?? options.get('input');
  if (!messages || !options.has('model')) return undefined;
  return { node, options, messages, open: false, api: options.has('input') ? 'openai-responses' : undefined };
}
