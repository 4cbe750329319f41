// Where the prompt and the list of messages are handed over together.
import { refuse } from '../../../edit/refusal';
import { traceOutline } from '../../../flow/trace';
import { ingredientsOf } from '../../../flow/values';
import type { ModelRequest } from '../../../frameworks/framework';
import { argumentsOf } from '../../../frameworks/options';
import { bodyAround, callAround } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { checkAllWaysKnown, type Use } from './uses';

export interface Meeting {
  request: ModelRequest;
  /** The request's own messages, or the argument that becomes them. */
  list: Node;
}

const TRACE_STEPS = 200;

/** One for each way by which the prompt is sent. A wrapper that side calls share is met at its callers. */
export function meetingsOf(requests: ModelRequest[], uses: Use[]): Meeting[] {
  checkAllWaysKnown(uses);
  const known = requests.filter(({ isGuessed }) => !isGuessed);
  const meetings = new Map<Node, Meeting>();
  for (const request of known.length ? known : requests) {
    const { messages } = request;
    if (!messages || request.isAgent) refuse('The framework makes the list of messages.');
    const isDirect = uses.some(({ body }) => body === bodyAround(messages));
    const lists = isDirect ? [messages] : argumentsBesidePrompt(messages, uses);
    if (!lists.length) refuse('The prompt and the messages meet in no function that can build the text.');
    for (const list of lists) if (!meetings.has(list)) meetings.set(list, { request, list });
  }
  if (!meetings.size) refuse('Cacheblame found no request that this text reaches.');
  return [...meetings.values()];
}

function argumentsBesidePrompt(messages: Node, uses: Use[]): Node[] {
  const byBody = new Map<Node, Node>();
  for (const { node, path, rendered, write, next } of traceOutline(messages, TRACE_STEPS)) {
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
