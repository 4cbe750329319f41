// Where the prompt and the list of messages are handed over together.
import { refuse } from '../../../edit/refusal';
import { STEPS, traceOutline } from '../../../flow/trace';
import { ingredientsOf } from '../../../flow/values';
import { writesTo } from '../../../flow/writes';
import type { ModelRequest } from '../../../frameworks/framework';
import { argumentsOf } from '../../../frameworks/options';
import { itemsOf } from '../../../prompt/messages';
import { bodyAround, callAround } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { checkAllWaysKnown, type Use } from './uses';

export interface MessageList {
  request: ModelRequest;
  /** The request's own messages, or the argument that becomes them. */
  list: Node;
}

/**
 * One for each code path that sends the prompt. Where a request is made in a wrapper that is only handed the prompt, it
 * is the list that the wrapper's caller passes, since other calls of the wrapper must not get the reminder.
 */
export function messageListsOf(requests: ModelRequest[], uses: Use[]): MessageList[] {
  checkAllWaysKnown(uses);
  const known = requests.filter(({ isGuessed }) => !isGuessed);
  const messageLists = new Map<Node, MessageList>();
  for (const request of known.length ? known : requests) {
    const { messages } = request;
    if (!messages || request.isAgent) refuse('The framework makes the list of messages.');
    const isDirect = uses.some(({ body }) => body === bodyAround(messages));
    const lists = isDirect ? [messages] : argumentsBesidePrompt(messages, uses);
    if (!lists.length) refuse('The prompt and the messages meet in no function that can build the text.');
    for (const list of lists) if (!messageLists.has(list)) messageLists.set(list, { request, list });
  }
  if (!messageLists.size) refuse('Cacheblame found no request that this text reaches.');
  return [...messageLists.values()];
}

function argumentsBesidePrompt(messages: Node, uses: Use[]): Node[] {
  const byBody = new Map<Node, Node>();
  for (const { node, path, rendered, write, next } of traceOutline(messages, STEPS.oneValue)) {
    const isOption = next?.write?.kind === 'parameter' && next.node.kind === 'object';
    let argument: Node | undefined;
    if (write?.kind === 'parameter') argument = node;
    else if (isOption) argument = next.node;
    const call = argument && !path.length && !rendered ? callAround(argument) : undefined;
    const body = bodyAround(node);
    const own = uses.filter((use) => use.body === body);
    if (!call || !own.length || byBody.has(body)) continue;
    const given = argumentsOf(call).flatMap(ingredientsOf);
    if (own.some((use) => given.includes(use.node))) byBody.set(body, node);
  }
  return [...byBody.values()];
}

/** The variable that ends a list of messages, and that the program adds its turns to. */
export function historyIn(list: Node): Node {
  const last = itemsOf(list).at(-1);
  const isVariable = last?.isList && /^(name|member)$/.test(last.node.kind);
  if (!last || !isVariable || !writesTo(last.node).some(({ kind }) => kind === 'insert')) {
    refuse('The request is not made from a list that the program keeps.');
  }
  return last.node;
}
