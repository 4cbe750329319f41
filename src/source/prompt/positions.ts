// Whether a message stands ahead of the history, where every later request depends on it.
import { usesOf, writesTo } from '../flow/writes';
import { bindingOf } from '../semantic/scopes';
import { callAround, callOn, functionReturning, targetOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { wordsOf } from '../syntax/words';
import { isHistory, itemsOf, listAround, messageOf } from './messages';

const BUILDS_LIST = /^(push|append|extend|unshift|insert|splice)$/;
/** A message names its role within so many characters of code. Further on, "system" may be a word of its text. */
const ROLE_WITHIN = 80;

export function precedesHistory(message: Node): boolean {
  return placesOf(message).some((place) =>
    itemsOf(listAround(place)).some(({ node, isList }) => isList && node.start > place.start && isHistory(node)),
  );
}

export function followsHistory(message: Node): boolean {
  return placesOf(message).every((place) => isListedLater(place) || isPushedLater(place));
}

/** A system message that is only handed to something like `addMessage`, or listed behind others, is a notice in a chat. */
export function isNotice(message: Node): boolean {
  return placesOf(message).every((place) => {
    const list = listAround(place);
    const earlier = itemsOf(list).filter(({ node }) => node.end <= place.start);
    if (earlier.some(({ node }) => !looksLikeSystemMessage(node))) return true;
    const call = list === place ? callAround(place) : undefined;
    return call !== undefined && !BUILDS_LIST.test(call.name) && !call.keywords.some(({ value }) => value === place);
  });
}

/** Whether a message heads a list that is written out in full, with the question in it, and never added to. */
export function opensSingleQuestion(message: Node): boolean {
  return placesOf(message).every((place) => {
    const list = listAround(place);
    const items = itemsOf(list);
    const holder = list.parent?.kind === 'assignment' ? targetOf(list.parent) : undefined;
    const grows = holder !== undefined && usesOf(holder).some((use) => callOn(use) || use.parent?.kind === 'spread');
    return items.length > 1 && items.every(({ isList }) => !isList) && !grows;
  });
}

function looksLikeSystemMessage({ text }: Node): boolean {
  return /system/i.test(text.slice(0, ROLE_WITHIN));
}

/** Where a message is put into a list, also when a variable or a function holds it first. */
function placesOf(message: Node): Node[] {
  const fn = functionReturning(message);
  const holder = fn?.child('name') ?? targetOf((fn ?? message).parent ?? message);
  const uses = holder?.kind === 'name' ? bindingOf(holder)?.references : undefined;
  if (!uses?.length) return [message];
  // A function that holds it stands for it where it is called.
  return uses.map((use) => (use.field === 'function' && use.parent ? use.parent : use));
}

function isListedLater(place: Node): boolean {
  const earlier = itemsOf(listAround(place)).filter(({ node }) => node.end <= place.start);
  return earlier.some(({ node, isList }) => (isList ? isHistory(node) : messageOf(node)?.role === 'user'));
}

/** Added to a list that holds more than system messages by then. */
function isPushedLater(place: Node): boolean {
  const call = callAround(listAround(place));
  if (!call?.receiver || !/^(push|append|extend)$/.test(call.name)) return false;
  const fn = place.closest('function');
  if (call.receiver.kind !== 'name') return !/^(init|constructor|reset|clear|start)/.test(wordsOf(fn));
  const isOnlySystem = (value: Node): boolean => itemsOf(value).every(({ node }) => looksLikeSystemMessage(node));
  return writesTo(call.receiver).some(
    ({ node, value }) => node !== call.node && (!value || node.closest('function') !== fn || !isOnlySystem(value)),
  );
}
