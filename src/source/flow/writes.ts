// Everything that puts a value into a variable or a field, or into the container that it holds.
import { once } from '../../core/base/memoise';
import { memo } from '../memo';
import { membersOf } from '../semantic/classes';
import { bindingOf, type Definition } from '../semantic/scopes';
import { definitionsOf } from '../semantic/symbols';
import { canPrecede } from '../syntax/control';
import { callOn, isSlice, memberOf, nameOf, valueOf, wrapped } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { CallNode, Node } from '../syntax/tree';

export type VariableWrite = Definition | Insertion;

/** `list.push(value)`, `dict[key] = value`, `object.member = value` and their like. */
export interface Insertion {
  kind: 'insert';
  /** The mention of the container. */
  target: Node;
  /** The call or assignment. */
  node: Node;
  value: Node;
  /** The members and items below the container that lead to the value. Empty when a whole list is merged in. */
  keys: string[];
  /** An `ITEM` among the keys is a computed key, which any name can match. */
  keyed: boolean;
}

/** In a path: any one item of a list or a map. */
export const ITEM = '[]';

export function isItem(key: string): boolean {
  return key === ITEM || /^\d+$/.test(key);
}

export function withoutItem(path: string[]): string[] {
  return path[0] !== undefined && isItem(path[0]) ? path.slice(1) : path;
}

/** Only generated code has more of one variable, and the work grows with their product. */
const MAX_WRITES = 100;
const MAX_USES = 300;
const MERGES = /^(extend|update|write|writelines)$/;
const ADDS = /^(push|unshift|append|appendleft|extend|add|update|write|writelines|add_message|addMessage)$/;
const ADDS_AFTER_POSITION = /^(insert|set|setdefault|splice)$/;

export function isInsertion({ name }: CallNode): boolean {
  return ADDS.test(name) || ADDS_AFTER_POSITION.test(name);
}

/** The writes that a read of a name or member can see. */
export const writesTo = memo((read: Node): VariableWrite[] => {
  const writes = [
    ...definitionsOf(read).slice(0, MAX_WRITES),
    ...usesOf(read)
      .flatMap((use) => insertionsAt(use))
      .slice(0, MAX_WRITES),
  ];
  const isLocal = read.kind === 'name';
  return writes.filter(({ kind, node }) => !isLocal || kind === 'element' || isHoisted(node) || canPrecede(node, read));
}, []);

function isHoisted({ kind }: Node): boolean {
  return kind !== 'assignment' && kind !== 'call';
}

/** The other mentions of the same variable or field: where it is read, and where it is defined. */
export const usesOf = memo((read: Node): Node[] => {
  const uses = new Set<Node[] | undefined>([bindingOf(read)?.references]);
  const definitions = definitionsOf(read).slice(0, MAX_WRITES);
  for (const { target } of definitions) uses.add(bindingOf(target)?.references);
  if (read.kind === 'member') {
    const isOwn = /^(this|self)$/.test(read.children[0]?.text ?? '');
    for (const { target } of isOwn ? [{ target: read }, ...definitions] : definitions) {
      const owner = target.closest('class');
      uses.add(owner && membersOf(owner).references.get(nameOf(read)));
    }
  }
  return [...uses].flatMap((nodes) => nodes?.slice(0, MAX_USES) ?? []);
}, []);

/** What is put into a container at one mention of it, as in `target.a[b].push(value)` or `target.a = value`. */
const insertionsAt = once((target: Node): Insertion[] => {
  const keys: string[] = [];
  let node = wrapped(target);
  while (node.parent) {
    const { parent } = node;
    const call = callOn(node);
    if (call && !picksMember(call)) return isInsertion(call) ? insertionsByCall(target, call, keys) : [];
    if (!call && parent.kind === 'assignment' && node.field === 'left' && node !== target) {
      const value = valueOf(parent);
      return value ? [{ kind: 'insert', target, node: parent, value, keys, keyed: true }] : [];
    }
    const isAccess = (parent.kind === 'member' || parent.kind === 'index') && parent.children[0] === node;
    if (!isAccess) return [];
    const access = call?.node ?? parent;
    if (!isSlice(access)) keys.push(memberOf(access)?.name ?? ITEM);
    node = wrapped(access);
  }
  return [];
});

/** `get(key)`, `at(index)`, or a `setdefault(key, [])` whose result is added to. */
function picksMember({ name, node }: CallNode): boolean {
  return name === 'get' || name === 'at' || (name === 'setdefault' && callOn(node) !== undefined);
}

/** `keys` lead from the target to the receiver of the call. */
function insertionsByCall(target: Node, { node, name, args, keywords }: CallNode, keys: string[]): Insertion[] {
  const keyed = name === 'set' || name === 'setdefault';
  const key = (keyed && args[0] && constantOf(args[0])) || ITEM;
  const insertion = { kind: 'insert', target, node, keyed } as const;
  const values = ADDS_AFTER_POSITION.test(name) ? args.slice(1) : args;
  const isMerged = ({ kind }: Node): boolean => MERGES.test(name) || kind === 'spread';
  return [
    ...values.map((value) => ({ ...insertion, value, keys: isMerged(value) ? keys : [...keys, key] })),
    ...keywords.map((keyword) => ({ ...insertion, value: keyword.value, keys: [...keys, keyword.key] })),
  ];
}

/** Whether a write goes to something that outlives the function it is in: a field, or a variable from outside. */
export function outlivesCall({ kind, target, node }: VariableWrite): boolean {
  if (kind === 'parameter' || kind === 'element' || kind === 'import' || node.kind === 'function') return false;
  if (target.kind === 'member' || node.type === 'public_field_definition') return true;
  const scope = bindingOf(target)?.scope;
  const fn = node.closest('function');
  return Boolean(scope && fn && !fn.contains(scope));
}
