// Chat messages as the SDKs and frameworks spell them.
import { writesTo } from '../flow/writes';
import { memo } from '../memo';
import { callOf, entriesOf, nameOf, optionsOf, unwrap } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { Node } from '../syntax/tree';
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
  if (node.kind === 'list') {
    const [first, content, more] = node.children;
    const role = first && content && !more && node.parent?.kind === 'list' ? constantOf(first) : undefined;
    return role && content && roleOf(role) !== 'other' ? { node, role: roleOf(role), content } : undefined;
  }
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (!call && node.kind !== 'object') return undefined;
  const type =
    call && MESSAGE_CLASS.exec(call.name.startsWith('from') && call.receiver ? nameOf(call.receiver) : call.name);
  let entries = call?.keywords ?? entriesOf(node);
  if (call && type) entries = optionsOf(call);
  const content =
    entries.find(({ key }) => key === 'content' || key === 'parts')?.value ?? (type ? call.args[0] : undefined);
  if (!content) return undefined;
  if (type) return { node, role: roleOf(type[1] ?? ''), content };
  const role = entries.find(({ key }) => key === 'role')?.value;
  if (role) return { node, role: roleOf(constantOf(unwrap(role)) ?? nameOf(role)), content };
  return node.children.some(({ kind }) => kind === 'spread') ? { node, role: 'other', content } : undefined;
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
