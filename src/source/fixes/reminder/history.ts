// Finds the program's own list of messages, if it outlasts a turn and can so keep a reminder.
import type { Step } from '../../flow/step';
import { chainOf, traceOutline } from '../../flow/trace';
import { ingredientsOf, sourcesOf } from '../../flow/values';
import { isItem, type Write } from '../../flow/writes';
import type { Request } from '../../frameworks/framework';
import { itemsOf, messageOf } from '../../prompt/messages';
import { bindingOf, lookup } from '../../semantic/scopes';
import { callAround, callOf, isSelf, nameOf, targetOf, valueAt } from '../../syntax/shapes';
import { constantOf } from '../../syntax/strings';
import type { Node } from '../../syntax/tree';
import { isSameList, isVariable, isWholeConversation, outlastsTurn, readersOf } from './lists';

export interface History {
  /** An expression for the list that also holds where the request is made. */
  list: Node;
  /** Code that looks at the stored messages, and would see the reminders. */
  reader: Node | undefined;
}

/** `at` is where the list will be named. `isStorable` says whether a turn, as it is written, can take a reminder. */
export function historyOf(request: Request, at: Node, isStorable: (turn: Node) => boolean): History | undefined {
  const steps = request.messages ? traceOutline(request.messages, 400) : [];
  const flow = steps.filter(({ path, rendered }) => !path.length && !rendered);
  const written = flow.filter(({ node }) => mayBeTurn(node));
  const turns = written.filter(({ node }) => !isCopy(node));
  const isKept = ({ node }: Step): boolean => (isCopy(node) ? keepsContent(node) : isStorable(node));
  const containers = turns.flatMap((turn) => containerOf(turn) ?? []);
  if (!turns.length || containers.length < turns.length || !written.every(isKept)) return undefined;

  const list = flow
    .map(({ node }) => node)
    .find((node) => isVisibleAt(node, at) && containers.every((container) => isSameList(node, container)));
  // A tool loop adds to a list many times within one turn, which says nothing of the next.
  const asked = turns
    .filter(({ node }) => turns.length === 1 || !holdsResults(node))
    .flatMap((turn) => containerOf(turn) ?? []);
  if (!list || !asked.length || !(asked.every(outlastsTurn) || isWholeConversation(list))) return undefined;
  if (sourcesOf(list).some(({ type }) => type === 'tuple')) return undefined;
  const sent = new Set(steps.map(({ node }) => node));
  return { list, reader: [list, ...asked].flatMap(readersOf).find((read) => !sent.has(read)) };
}

/** A user's message, or one whose role is given from outside. */
function mayBeTurn(node: Node): boolean {
  const message = messageOf(node);
  const role = message?.role === 'other' ? valueAt(node, 'role') : undefined;
  if (!role) return message?.role === 'user';
  // The role of a reply is often copied from it.
  const isReply = /assistant|\.role$|["']role["']\]$/i.test(role.text);
  return constantOf(role) === undefined && (isInMapping(node) || !isReply);
}

function holdsResults(turn: Node): boolean {
  const content = messageOf(turn)?.content;
  const parts = content ? ingredientsOf(content).slice(0, 40) : [];
  return parts.some(({ text }) => /tool_result|function_?response/i.test(text));
}

/** A message that is made from a stored one for each request. */
function isCopy(message: Node): boolean {
  return isInMapping(message) || hasSpread(message);
}

function keepsContent(copy: Node): boolean {
  return hasSpread(copy) || nameOf(messageOf(copy)?.content ?? copy) === 'content';
}

function hasSpread({ children }: Node): boolean {
  return children.some(({ kind }) => kind === 'spread');
}

function isInMapping(node: Node): boolean {
  const outer = node.closest(({ kind }) => kind === 'function' || kind === 'comprehension');
  return (
    outer?.kind === 'comprehension' || (outer !== undefined && /^(map|flatMap)$/.test(callAround(outer)?.name ?? ''))
  );
}

/** The variable or field that a turn is first put into as an item. */
function containerOf(turn: Step): Node | undefined {
  const putsItem = (write: Write | undefined, value: Node): boolean =>
    write?.kind === 'insert' ||
    write?.kind === 'append' ||
    (write?.kind === 'value' && itemsOf(value).some(({ many }) => !many));
  const write = chainOf(turn).find((step) => putsItem(step.write, step.node))?.write;
  if (write?.kind !== 'insert') return write?.target;
  return callOf(write.node)?.receiver ?? (isItem(write.keys.at(-1) ?? '') ? write.target : targetOf(write.node));
}

/** Whether the code of a variable or a field means the same at another place. */
function isVisibleAt(node: Node, at: Node): boolean {
  if (!isVariable(node) || node.file !== at.file || node.all('call').length) return false;
  const names = node.all('name').filter((name) => name.field !== 'attribute' && !isSelf(name));
  const isOfSelf = /^(this|self)\./.test(node.text);
  return (
    (!isOfSelf || node.closest('class') === at.closest('class')) &&
    names.every((name) => bindingOf(name) === lookup(name.text, at))
  );
}
