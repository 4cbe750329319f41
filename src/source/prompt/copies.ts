// Tells a message that enters the stored history from one that joins a copy made for a single request.
import type { FlowStep } from '../flow/step';
import { chainOf } from '../flow/trace';
import { outlivesCall, usesOf, writesTo, type VariableWrite } from '../flow/writes';
import { memo } from '../memo';
import { bindingOf } from '../semantic/scopes';
import { conditionsAround, guardsBefore, loopsAround } from '../syntax/control';
import { callAround, callOf, callOn, isSlice, nameOf, targetOf, unwrap } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { wordsOf } from '../syntax/words';
import { isHistory, itemsOf, listAround } from './messages';

/** The words in the name of a call that may store its argument. */
export const STORES =
  /\b(push|append|extend|add|save|store|persist|insert|write|record|set|put|update|dumps?|stringify)\b/;
const COPIES = /^(list|copy|deepcopy|structuredClone|slice|concat|map|from|filter|convertTo\w+Messages)$/;
/** A condition that picks the last item: `i === list.length - 1`, `is_last` or `m is list[-1]`. */
const PICKS_LAST_ITEM = /(length|len\(.+\)) ?- ?1|last|\[-1\]|at\(-1\)/i;
/** `copy.deepcopy(list)` and `Array.from(list)` copy their argument, and not their receiver. */
const COPIES_ARGUMENT = /copy$|from/;

/**
 * Whether a message is sent but not stored: on its way to the request it joins a copy of the history, which no one
 * keeps.
 */
export function isThrowaway(step: FlowStep, request: Node): boolean {
  const chain = chainOf(step);
  if (chain.some(({ write }) => write && outlivesCall(write))) return false;
  if (!chain.some((each) => joinsCopy(each, step.node))) return false;
  // What the function that sends it gives back is the next turn's history.
  const isGivenBack = ({ node }: FlowStep): boolean =>
    node.parent?.kind === 'return' && node.closest('function') === request.closest('function');
  return !chain.some(isGivenBack) && !isStoredAside(chain, request);
}

/** Whether a variable on the way to the request is also used in another place, which may store it. */
export function isStoredAside(chain: FlowStep[], request: Node): boolean {
  const isOnChain = (use: Node): boolean => chain.some(({ node, write }) => node === use || write?.target === use);
  const uses = chain.filter(({ node }) => node.kind === 'name').flatMap(({ node }) => usesOf(node));
  return uses.some((use) => !isOnChain(use) && mayStore(use, request));
}

/**
 * Whether this step puts the message at the end of a copy of the history. There are three ways: `copy.push(message)`, a
 * `map` that changes the last item, and `[...history, message]`.
 */
function joinsCopy({ node, write }: FlowStep, message: Node): boolean {
  if (write?.kind === 'insert') return !/^(unshift|insert)$/.test(nameOf(write.node)) && goesIntoCopy(write);
  if ((callOf(node)?.name === 'map' || node.kind === 'comprehension') && node.contains(message)) {
    return [...conditionsAround(message), ...guardsBefore(message)].some(({ text }) => PICKS_LAST_ITEM.test(text));
  }
  const list = listAround(node);
  const earlier = itemsOf(list).filter((item) => item.isList && item.node.end <= node.start);
  const target = list.parent?.kind === 'assignment' ? targetOf(list.parent) : undefined;
  if (target && earlier.some((item) => isCarried(target, item.node))) return false;
  return earlier.some((item) => isHistory(sourceOf(item.node)));
}

/** `history = [...history, turn]` keeps the turn, unless `history` is only this call's parameter. */
function isCarried(target: Node, item: Node): boolean {
  return target.text === item.text && !bindingOf(target)?.definitions.some(({ kind }) => kind === 'parameter');
}

/** Whether the list that is added to was filled from the history before, as by `list(history)` or `extend(history)`. */
const goesIntoCopy = memo((insertion: VariableWrite): boolean => {
  const earlier = writesTo(insertion.target).filter(({ node }) => node.start < insertion.node.start);
  const outermostLoop = loopsAround(insertion.node).at(-1);
  return earlier.some(({ kind, value, node }) => {
    // A copy that is made before the loop lasts through all its passes, and so is a stored history itself.
    if (!value || kind === 'parameter' || (outermostLoop && !outermostLoop.contains(node))) return false;
    if (kind === 'insert') return (nameOf(node) === 'extend' || value.kind === 'spread') && isHistory(sourceOf(value));
    const isSameList = sourceOf(value) === unwrap(value) && !/^(list|binary)$/.test(unwrap(value).kind);
    return !isSameList && itemsOf(value).some((item) => item.isList && isHistory(sourceOf(item.node)));
  });
}, false);

/** The list that an expression copies or cuts. */
function sourceOf(wrapped: Node): Node {
  const node = unwrap(wrapped);
  const call = callOf(node);
  let inner: Node | undefined;
  if (call && COPIES.test(call.name))
    inner = (COPIES_ARGUMENT.test(call.name) && call.args[0]) || (call.receiver ?? call.args[0]);
  if (node.kind === 'spread' || isSlice(node)) inner = node.children[0];
  if (node.kind === 'comprehension') inner = node.children[1]?.child('right');
  return inner ? sourceOf(inner) : node;
}

/** A use that is assigned to something lasting, passed to a saving call, or given back to whoever asked for the turn. */
function mayStore(use: Node, request: Node): boolean {
  if (callOn(use)) return false;
  let value = use;
  while (value.parent && /^(list|spread|wrapper|pair|object|binary|index)$/.test(value.parent.kind))
    value = value.parent;
  const { parent } = value;
  if (parent?.kind === 'return') return value.closest('function') === request.closest('function');
  const target = parent?.kind === 'assignment' ? targetOf(parent) : undefined;
  if (target) return target !== value && (target.kind !== 'name' || isHistory(target));
  const call = callAround(value);
  // The `JSON.stringify` that makes the request's own body stores nothing.
  return (
    call !== undefined &&
    STORES.test(wordsOf(call.node)) &&
    !call.node.contains(request) &&
    !request.contains(call.node)
  );
}
