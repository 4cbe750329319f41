import type { FlowStep } from '../flow/step';
import { chainOf, isFromCaller, startOf, STEPS, trace, traceOutline } from '../flow/trace';
import type { ModelRequest } from '../frameworks/framework';
import { optionOf, optionsOfCall } from '../frameworks/options';
import { calleesOf, callSitesOf } from '../semantic/call-graph';
import { bindingOf } from '../semantic/scopes';
import { definitionsOf } from '../semantic/symbols';
import { workspaceOf } from '../semantic/workspace';
import { loopsAround } from '../syntax/control';
import { bodyAround, callAround, callOf, entryOf, isSelf, optionsOf } from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';
import { words, wordsOf } from '../syntax/words';
import { isHistory, itemsOf } from './messages';
import { hasRequest, requestAround } from './requests';
import { isToolDefinition } from './tools';

const ADDS = /^(push|append|extend|add|save|store|insert)\b/;
const ASSISTANT = /['"]assistant['"]|\bAIMessage\b/;
/** The words that mark a request for structured output. */
const DATA = /\b(json|object|schema|structured|response (format|model)|output format)\b/;
const MAX_STEPS_IN_FUNCTION = 40;

/** Whether a request continues earlier ones: its messages come from a list that grows, or from elsewhere. */
export function isConversation(request: ModelRequest, traced?: FlowStep[]): boolean {
  const { messages } = request;
  if (request.isAgent || optionOf(request, 'previousResponseId', 'conversation')) return true;
  if (!messages) return request.hasUnseenOptions;
  if (itemsOf(messages).every(({ isList }) => !isList)) return false;
  const flow = traced ?? traceOutline(messages, STEPS.oneValue);
  const lists = flow.filter(({ node, rendered }) => !rendered && node.kind === 'list' && node.children.length > 0);
  return flow.some(grows) || !lists.length || lists.some(({ node }) => itemsOf(node).some(({ isList }) => isList));
}

/**
 * Whether there is proof of a conversation, which `isConversation` only assumes: it is streamed, has tools or is seen
 * to grow.
 */
export function showsConversation(request: ModelRequest, flow: FlowStep[]): boolean {
  if (request.isAgent || flow.some(grows)) return true;
  const call = callOf(request.node);
  return call !== undefined && (isStreamed(call) || givesTools(call) || storesReply(call));
}

/** Whether a step adds to a list between requests: in another function, in a loop, or with the model's reply. */
function grows({ write }: FlowStep): boolean {
  if (write?.kind !== 'insert') return false;
  const declaration = definitionsOf(write.target)[0]?.node;
  const isAddedLater = write.node.closest('function') !== declaration?.closest('function');
  return isAddedLater || loopsAround(write.node).length > 0 || /assistant|extend|\.\.\./.test(write.node.text);
}

/**
 * Whether a list goes out as the conversation itself, and not in a side call that picks a route, a title or a query.
 * A conversation has tools, is streamed or has its reply stored. So is the only request of a program.
 */
export function reachesConversation(step: FlowStep): boolean {
  // What a tool asks of a model is never the conversation that called it.
  if (step.node.closest(isToolDefinition)) return false;
  const { node: start } = startOf(step);
  const request = requestAround(start);
  if (request?.isAgent) return true;
  const calls = [...callsThatPass(step), callOf(request?.node)].filter((call) => call !== undefined);
  const [outermost] = calls;
  if (calls.some(storesReply)) return true;
  if (calls.some(asksForData)) return false;
  const carriers = chainOf(step)
    .filter(({ frame }) => !frame)
    .map(({ node }) => callAround(node))
    .filter((call) => call !== undefined);
  if ([...calls, ...carriers].some(givesTools) || (outermost && isStreamed(outermost))) return true;
  if (callsThatPass(step).some(hasOtherCallers)) return false;
  const isOther = ({ node }: ModelRequest): boolean =>
    !node.contains(start) && !calls.some((call) => call.node === node);
  return !hasRequest(workspaceOf(start.file), (other) => isOther(other) && isConversation(other));
}

/** Whether a function adds a message to a history. */
export function addsTurn(body: Node): boolean {
  return body.all('call').some(isTurnAdded);
}

/** The calls that hand a value down to the code that sends it, outermost first. */
function callsThatPass(step: FlowStep): CallNode[] {
  return chainOf(step)
    .filter(isFromCaller)
    .flatMap(({ node }) => callAround(node) ?? []);
}

function isTurnAdded(node: Node): boolean {
  const call = callOf(node);
  if (!call || !ADDS.test(wordsOf(node))) return false;
  return (
    (call.receiver !== undefined && isHistory(call.receiver)) ||
    /\b(messages?|turns?)\b/.test(wordsOf(node)) ||
    ASSISTANT.test(node.text)
  );
}

/** Its result is added to a history, or given back as a graph's new `messages`. */
function storesReply({ node: sent }: CallNode): boolean {
  const body = bodyAround(sent);
  const updates = body
    .all('pair')
    .filter((pair) => entryOf(pair)?.key === 'messages' && pair.parent?.kind === 'object');
  return [...body.all('call').filter(isTurnAdded), ...updates].some((store) => {
    if (sent.contains(store)) return false;
    return store.contains(sent) || store.all('name').some((name) => ingredientsNear(name).includes(sent));
  });
}

function hasOtherCallers({ node }: CallNode): boolean {
  return calleesOf(node).some((fn) => callSitesOf(fn).length > 1);
}

function asksForData(call: CallNode): boolean {
  const names = [call.callee.text, ...optionsOf(call).map(({ key }) => key)];
  return names.some((name) => DATA.test(words(name)));
}

/** Whether a call offers tools of its own. Those that a wrapper only passes on count for its caller. */
function givesTools(call: CallNode): boolean {
  const tools = optionsOfCall(call).options.get('tools') ?? call.args.find((arg) => /\btools?\b/.test(wordsOf(arg)));
  if (!tools) return /bind_?tools|with_?tools/i.test(call.callee.text);
  const isPassedOn = (name: Node): boolean => bindingOf(name)?.definitions[0]?.kind === 'parameter' && !isSelf(name);
  return !ingredientsNear(tools).some(isPassedOn);
}

/** What a value is made of within its own function. */
function ingredientsNear(value: Node): Node[] {
  return trace(value, MAX_STEPS_IN_FUNCTION, ({ node }) => !bodyAround(value).contains(node)).map(({ node }) => node);
}

function isStreamed(call: CallNode): boolean {
  return (
    /stream/i.test(call.name) ||
    optionsOf(call).some(({ key, value }) => key === 'stream' && /^true$/i.test(value.text))
  );
}
