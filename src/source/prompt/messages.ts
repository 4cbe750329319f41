// Chat messages as the SDKs and frameworks spell them.
import { writesTo } from '../flow/writes';
import { memo } from '../memo';
import { callOf, entriesOf, nameOf, optionsOf, unwrap } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { Node, ObjectEntry } from '../syntax/tree';
import { wordsOf } from '../syntax/words';

export interface MessageNode {
  node: Node;
  /** `other` also stands for a role that is not written out. */
  role: 'system' | 'user' | 'other';
  content: Node;
}

const HISTORY = /\b(messages|msgs|history|conversation|transcript|turns|chat log|dialog(ue)?|contents)\b/;
/** `SystemMessage`, `HumanMessagePromptTemplate` or `UserPromptPart`. The first group is the role. */
const MESSAGE_CLASS = /^(System|Developer|Human|User)(Chat)?(Message|Prompt)(PromptTemplate|Part|Param)?$/;

/** Reads `{ role, content }`, `Message(role=…, content=…)`, `SystemMessage(…)` and `("system", …)`. */
export function messageOf(node: Node): MessageNode | undefined {
  if (node.kind === 'list') return messageOfPair(node);
  if (node.kind === 'object') return messageOfEntries(node, entriesOf(node));
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (!call) return undefined;
  // The class of `SystemMessagePromptTemplate.from_template(…)` is its receiver.
  const className = call.name.startsWith('from') && call.receiver ? nameOf(call.receiver) : call.name;
  const role = MESSAGE_CLASS.exec(className)?.[1];
  if (!role) return messageOfEntries(node, call.keywords);
  const content = contentAmong(optionsOf(call)) ?? call.args[0];
  return content && { node, role: roleOf(role), content };
}

function messageOfPair(node: Node): MessageNode | undefined {
  const [first, content, more] = node.children;
  if (!first || !content || more || node.parent?.kind !== 'list') return undefined;
  const role = roleOf(constantOf(first) ?? '');
  return role === 'other' ? undefined : { node, role, content };
}

function messageOfEntries(node: Node, entries: ObjectEntry[]): MessageNode | undefined {
  const content = contentAmong(entries);
  if (!content) return undefined;
  const role = entries.find(({ key }) => key === 'role')?.value;
  if (role) return { node, role: roleOf(constantOf(unwrap(role)) ?? nameOf(role)), content };
  // `{ ...message, content }`
  return node.children.some(({ kind }) => kind === 'spread') ? { node, role: 'other', content } : undefined;
}

function contentAmong(entries: ObjectEntry[]): Node | undefined {
  return entries.find(({ key }) => key === 'content' || key === 'parts')?.value;
}

function roleOf(name: string): MessageNode['role'] {
  if (/^(system|developer)$/i.test(name)) return 'system';
  if (/^(user|human)$/i.test(name)) return 'user';
  return 'other';
}

function isHistoryName(node: Node): boolean {
  return HISTORY.test(wordsOf(node));
}

/** It is named like a history, or the user's turns are added to it. */
export function isHistory(node: Node): boolean {
  return isHistoryName(node) || ((node.kind === 'name' || node.kind === 'member') && takesTurns(node));
}

/** Whether a message of the user is seen to be added to a list. */
export const takesTurns = memo(
  (list: Node): boolean =>
    writesTo(list).some(({ kind, value }) => kind === 'insert' && messageOf(value)?.role === 'user'),
  false,
);

/** The items of a list that is written with spreads, `+` or `concat`, in order. `isList` marks a whole list among them. */
export function itemsOf(wrapped: Node): { node: Node; isList: boolean }[] {
  const node = unwrap(wrapped);
  if (node.kind === 'binary' && node.operator === '+') return node.children.flatMap(itemsOf);
  const call = callOf(node);
  if (call?.name === 'concat' && call.receiver) {
    const added = call.args.flatMap((arg) => (messageOf(arg) ? [{ node: arg, isList: false }] : itemsOf(arg)));
    return [...itemsOf(call.receiver), ...added];
  }
  if (node.kind !== 'list') return [{ node, isList: true }];
  return node.children.flatMap((item) =>
    item.kind === 'spread' && item.children[0] ? itemsOf(item.children[0]) : [{ node: unwrap(item), isList: false }],
  );
}

/** The whole list expression that an item is written in, or the item itself. */
export function listAround(item: Node): Node {
  let node = item;
  for (let { parent } = node; parent; parent = node.parent) {
    const joins = parent.field === 'arguments' && callOf(parent.parent)?.name === 'concat';
    if (joins && parent.parent) node = parent.parent;
    else if (/^(list|spread|wrapper)$/.test(parent.kind) || (parent.operator === '+' && node !== item)) node = parent;
    else break;
  }
  return node;
}

/** `messages[0]`, which is the system message where code writes to it. */
export function isFirstMessage(node: Node | undefined): boolean {
  const [list, index] = node?.kind === 'index' ? node.children : [];
  return list !== undefined && index?.text === '0' && isHistory(list);
}
