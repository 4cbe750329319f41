// Everything that puts a value into a variable or a field, or into the container that it holds.
import { memo } from '../memo';
import { membersOf } from '../symbols/classes';
import { bindingOf, type Definition } from '../symbols/scopes';
import { canPrecede } from '../syntax/control';
import type { Node } from '../syntax/node';
import { callOn, memberOf, nameOf, valueOf, wrapped } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';

export type Write = Definition | Insertion;

/** `list.push(value)`, `dict[key] = value`, `object.member = value` and their like. */
export interface Insertion {
  kind: 'insert';
  /** The mention of the container. */
  target: Node;
  /** The call or assignment. */
  node: Node;
  value: Node;
  /** The members below the container that lead to the value, where they are known. */
  keys: string[];
}

const ADDS = /^(push|unshift|append|appendleft|extend|add|update|write|writelines|add_message|addMessage)$/;
const ADDS_AFTER_POSITION = /^(insert|set|setdefault|splice)$/;

/** The writes that a read of a name or member can see. */
export function writesTo(read: Node): Write[] {
  const { definitions } = read.symbols;
  const writes = [...definitions(read), ...usesOf(read).flatMap(insertionsAt)];
  const isLocal = read.kind === 'name';
  return writes.filter(({ kind, node }) => !isLocal || kind === 'element' || isHoisted(node) || canPrecede(node, read));
}

function isHoisted({ kind }: Node): boolean {
  return kind !== 'assignment' && kind !== 'call';
}

/** The other mentions of the same variable or field: where it is read, and where it is defined. */
export const usesOf = memo((read: Node): Node[] => {
  const uses = new Set<Node[] | undefined>([bindingOf(read)?.references]);
  const definitions = read.symbols.definitions(read);
  for (const { target } of definitions) uses.add(bindingOf(target)?.references);
  if (read.kind === 'member') {
    const isOwn = /^(this|self)$/.test(read.children[0]!.text);
    for (const { target } of isOwn ? [{ target: read }, ...definitions] : definitions) {
      const owner = target.closest('class');
      uses.add(owner && membersOf(owner).references.get(nameOf(read)));
    }
  }
  return [...uses].flatMap((nodes) => nodes ?? []);
}, []);

function insertionsAt(target: Node): Insertion[] {
  const keys: string[] = [];
  for (let node = wrapped(target); node.parent; node = wrapped(node.parent)) {
    const call = callOn(node);
    if (call) {
      const positioned = ADDS_AFTER_POSITION.test(call.name);
      if (!positioned && !ADDS.test(call.name)) return [];
      const key = positioned && call.args[0] ? constantOf(call.args[0]) : undefined;
      const insertion = { kind: 'insert', target, node: call.node, keys: key ? [...keys, key] : keys } as const;
      return [
        ...call.args.slice(positioned ? 1 : 0).map((value) => ({ ...insertion, value })),
        ...call.keywords.map(({ key, value }) => ({ ...insertion, value, keys: [...keys, key] })),
      ];
    }
    const { parent } = node;
    if (parent.kind === 'assignment' && node.field === 'left' && node !== target) {
      const value = valueOf(parent);
      return value ? [{ kind: 'insert', target, node: parent, value, keys }] : [];
    }
    if ((parent.kind !== 'member' && parent.kind !== 'index') || parent.children[0] !== node) return [];
    const name = memberOf(parent)?.name;
    if (name !== undefined) keys.push(name);
  }
  return [];
}

/** Whether a write goes to something that outlives the function it is in: a field, or a variable from outside. */
export function outlivesCall({ kind, target, node }: Write): boolean {
  if (kind === 'parameter' || kind === 'element' || kind === 'import' || node.kind === 'function') return false;
  if (target.kind === 'member' || node.type === 'public_field_definition') return true;
  const scope = bindingOf(target)?.scope;
  const fn = node.closest('function');
  return Boolean(scope && fn && !fn.contains(scope));
}
