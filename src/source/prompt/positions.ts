// Whether a message stands ahead of the history, where every later request depends on it.
import { writesTo } from '../flow/writes';
import { bindingOf } from '../semantic/scopes';
import { callAround, targetOf } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { wordsOf } from '../syntax/words';
import { isHistory, itemsOf, listAround, messageOf } from './messages';

export function precedesHistory(message: Node): boolean {
  return placesOf(message).some((place) =>
    itemsOf(listAround(place)).some(({ node, many }) => many && node.start > place.start && isHistory(node)),
  );
}

export function followsHistory(message: Node): boolean {
  return placesOf(message).every((place) => isListedLater(place) || isPushedLater(place));
}

/** Where a message is put into a list, also when a variable or a function holds it first. */
function placesOf(message: Node): Node[] {
  const { parent } = message;
  const fn = parent?.kind === 'return' ? parent.closest('function') : parent?.kind === 'function' ? parent : undefined;
  const holder = fn?.child('name') ?? targetOf((fn ?? message).parent ?? message);
  const uses = (holder?.kind === 'name' && bindingOf(holder)?.references) || [];
  return uses.length ? uses.map((use) => (use.field === 'function' && use.parent) || use) : [message];
}

function isListedLater(place: Node): boolean {
  const earlier = itemsOf(listAround(place)).filter(({ node }) => node.end <= place.start);
  return earlier.some(({ node, many }) => (many ? isHistory(node) : messageOf(node)?.role === 'user'));
}

/** Added to a list that holds more than system messages by then. */
function isPushedLater(place: Node): boolean {
  const call = callAround(listAround(place));
  if (!call?.receiver || !/^(push|append|extend)$/.test(call.name)) return false;
  const fn = place.closest('function');
  if (call.receiver.kind !== 'name') return !/^(init|constructor|reset|clear|start)/.test(wordsOf(fn));
  const isOnlySystem = (value: Node): boolean =>
    itemsOf(value).every(({ node }) => /system/i.test(node.text.slice(0, 80)));
  return writesTo(call.receiver).some(
    ({ node, value }) => node !== call.node && (!value || node.closest('function') !== fn || !isOnlySystem(value)),
  );
}
