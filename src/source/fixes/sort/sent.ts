// Finds the list of tools that a request is given, and what its tools are named by.
import { refuse } from '../../edit/refusal';
import { isSortedByName } from '../../flow/sorted-by-name';
import type { FlowStep } from '../../flow/step';
import { chainOf, traceOutline } from '../../flow/trace';
import { ingredientsOf, isDeclaredOptional, sourcesOf } from '../../flow/values';
import { requestAround, requestsOf } from '../../prompt/requests';
import { sinksOf } from '../../prompt/sinks';
import { callsOwnCode } from '../../semantic/call-graph';
import { definitionsOf } from '../../semantic/symbols';
import { readsOf } from '../../semantic/uses';
import { workspaceOf } from '../../semantic/workspace';
import type { Order } from '../../syntax/languages/writer';
import { bodyAround, callAround, isFallbackOperator, nameOf, ternaryOf } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import { toolListOf } from '../tools';
import { changedBy, GIVES_NAMED, type Sort } from './places';

/** `tools[-1]`, `tools.length - 1`, `len(tools) - 1` or `tools.at(-1)`. */
const PICKS_LAST_ITEM = /\[-1\]|(length|\)) - 1|at\(-1\)/;
/** `None`, the SDKs' `NOT_GIVEN` and `omit`, or an optional chain such as `server?.tools`. */
const ABSENT_VALUE = /^(None|undefined|null|\w*\.?(NOT_GIVEN|omit))$|^[\w.]+\?\./;

/** The `tools` of each request or agent that the list reaches. */
export function whereSent(node: Node): Sort[] {
  return waysToRequests(node).map(({ sent, way }) => {
    const list = completeList(way) ?? sent;
    if (mayBeAbsent(list)) refuse('The tools may be absent.');
    if (ingredientsOf(sent).some((each) => marksLast(bodyAround(each)))) {
      refuse('The last tool gets the cache breakpoint, so the tools have to be sorted before that.');
    }
    return { list, order: orderOfTools(sent, list, node) };
  });
}

/** The same by a key that is not known to be there, and ahead of any code that marks the last tool. */
export function whereSentByGuess(node: Node, order: Order): Sort[] {
  const lists = waysToRequests(node).flatMap(({ sent }) => {
    const flow = traceOutline(sent).filter(({ path }) => !path.length);
    const marking = flow.map((step) => bodyAround(step.node)).find(marksLast);
    if (!marking) return completeList(flow.map((step) => step.node)) ?? [];
    const enters = ({ node: source, write }: FlowStep): boolean =>
      write?.kind === 'value' ? marking.contains(source) : write?.kind === 'parameter' && !marking.contains(source);
    return flow.findLast(enters)?.node ?? [];
  });
  if (lists.some(mayBeAbsent)) refuse('The tools may be absent.');
  return [...new Set(lists)].map((list) => ({ list, order }));
}

/** For each request that gets the list: its `tools`, and the expressions from there back to the list. */
function waysToRequests(node: Node): { sent: Node; way: Node[] }[] {
  const changed = changedBy(node);
  const starts = [node, ...(changed ? readsOf(changed) : [])];
  const isStart = (step: FlowStep): boolean =>
    (starts.includes(step.node) || step.write?.node === node) &&
    !chainOf(step)
      .slice(1)
      .some((later) => isSortedByName(later.node));
  return sinksOf(workspaceOf(node.file), 'tools').flatMap(({ node: sent }) => {
    const found = isHandedOver(sent) ? traceOutline(sent).find(isStart) : undefined;
    if (!found) return [];
    const way = chainOf(found).map((step) => step.node);
    return { sent, way: way.reverse() };
  });
}

/** The first expression on the way back from the request that is surely a list. */
function completeList(way: Node[]): Node | undefined {
  return way.find((each, index) => !passesOnOrNothing(each, way[index + 1]));
}

function marksLast({ text }: Node): boolean {
  return /cache_?control/i.test(text) && /tool/i.test(text) && PICKS_LAST_ITEM.test(text);
}

/** Whether the tools are passed to a dependency, and not to the program's own wrapper, which may add more. */
function isHandedOver(tools: Node): boolean {
  const call = callAround(tools.closest('object') ?? tools) ?? callAround(tools);
  return !call || !callsOwnCode(call.node);
}

/** In `tools or None`, and in a wrapper that may be given none, it is the list itself that can be sorted. */
function passesOnOrNothing(node: Node, from: Node | undefined): boolean {
  if (!from) return false;
  if (definitionsOf(node).some(({ kind }) => kind === 'parameter')) return mayBeAbsent(node);
  if (node.kind === 'ternary') {
    return ternaryOf(node).branches.includes(from) && /\b(None|undefined|null|NOT_GIVEN|omit)\b/.test(node.text);
  }
  return isFallbackOperator(node);
}

function mayBeAbsent(list: Node): boolean {
  return isDeclaredOptional(list) || sourcesOf(list).some(({ text }) => ABSENT_VALUE.test(text));
}

function orderOfTools(sent: Node, list: Node, source: Node): Order {
  const request =
    requestAround(sent) ?? requestsOf(workspaceOf(sent.file)).find(({ options }) => options.get('tools') === sent);
  const { definitions, namePath, isUnion } = toolListOf(list);
  if (request?.hasToolMap) return 'key';
  if (isUnion || (definitions.length > 0 && !namePath)) return 'as-text';
  if (request?.api === 'anthropic') return ['name'];
  if (request?.api === 'openai-chat') return ['function', 'name'];
  if (request?.api) return namePath ?? 'as-text';
  const isPlain = ingredientsOf(list).every((each) => each.kind !== 'call' || !/^(tool|[A-Z]\w*)$/.test(nameOf(each)));
  if (namePath && isPlain) return namePath;
  const isNamed = GIVES_NAMED.test(nameOf(source)) && sourcesOf(list).every((each) => each === source);
  return isNamed ? 'name' : refuse('Cacheblame could not tell what these tools are named by.');
}
