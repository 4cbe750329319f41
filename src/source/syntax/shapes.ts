// Reads the constructs that both languages have, whichever grammar made the node.
import { once } from '../../core/base/memoise';
import { constantOf } from './strings';
import type { CallNode, ObjectEntry, Node } from './tree';

export interface Parameter {
  node: Node;
  /** A name, or a destructuring pattern. */
  pattern: Node;
  fallback: Node | undefined;
  type: Node | undefined;
}

/** Looks through parentheses, `await` and type assertions. */
export function unwrap(node: Node): Node {
  while (node.kind === 'wrapper' && node.children[0]) node = node.children[0];
  return node;
}

/** The outermost expression that has the same value: the opposite of `unwrap`. */
export function wrapped(node: Node): Node {
  while (node.parent?.kind === 'wrapper') node = node.parent;
  return node;
}

export function callOf(wrappedNode: Node | undefined): CallNode | undefined {
  const node = wrappedNode && unwrap(wrappedNode);
  return node?.kind === 'call' ? readCall(node) : undefined;
}

const readCall = once((node: Node): CallNode | undefined => {
  if (!node.children[0]) return undefined;
  const callee = unwrap(node.children[0]);
  const list = node.child('arguments');
  // A tagged template and a bare generator are the argument themselves.
  let all = list ? [list] : [];
  if (list?.kind === 'other') all = list.children;
  return {
    node,
    callee,
    name: nameOf(callee),
    receiver: callee.kind === 'member' ? callee.children[0] : undefined,
    args: all.filter((arg) => arg.kind !== 'pair'),
    keywords: list?.kind === 'other' ? entriesOf(list).filter((entry) => entry.node.kind === 'pair') : [],
  };
});

/** Every call at or below a node, in source order. */
export function callsWithin(node: Node): CallNode[] {
  const calls = node.all('call').map(callOf);
  return calls.filter((call) => call !== undefined);
}

/** The call that has this node as an argument, as a keyword argument or as its value. */
export function callAround(node: Node): CallNode | undefined {
  let argument = wrapped(node);
  if (argument.parent?.type === 'keyword_argument') argument = argument.parent;
  if (argument.field === 'arguments') return callOf(argument.parent);
  return argument.parent?.field === 'arguments' ? callOf(argument.parent.parent) : undefined;
}

/** The call of a method on this node, as in `node.method()`. */
export function callOn(node: Node): CallNode | undefined {
  const receiver = wrapped(node);
  const member = receiver.parent;
  if (member?.kind !== 'member' || member.children[0] !== receiver || member.field !== 'function') return undefined;
  return callOf(member.parent);
}

/** `a.b`, `a['b']` and `a.get('b')` all read the member `b` of `a`. */
export function memberOf(node: Node): { object: Node; name: string } | undefined {
  const object = node.children[0];
  const last = node.children.at(-1);
  if (!object || !last) return undefined;
  if (node.kind === 'member') return { object, name: last.text };
  const call = node.kind === 'call' && object.kind === 'member' && nameOf(object) === 'get' ? callOf(node) : undefined;
  const key = node.kind === 'index' ? last : call?.args[0];
  const name = key && constantOf(key);
  return name === undefined ? undefined : { object: call?.receiver ?? object, name };
}

/** The name that a reader would call an expression or a definition by, or an empty string. */
export function nameOf(wrappedNode: Node): string {
  const node = unwrap(wrappedNode);
  if (node.kind === 'name' || node.type.endsWith('property_identifier')) return node.text;
  if (node.kind === 'member' || node.kind === 'index') return memberOf(node)?.name ?? '';
  if (node.kind === 'call') return memberOf(node)?.name ?? (node.children[0] ? nameOf(node.children[0]) : '');
  if (node.kind !== 'function' && node.kind !== 'class') return '';
  const owner = wrapped(node).parent;
  const name = node.child('name') ?? (owner?.kind === 'assignment' || owner?.kind === 'pair' ? targetOf(owner) : owner);
  return !name || name === owner ? '' : (constantOf(name) ?? nameOf(name));
}

/** The left side of an assignment or a pair. */
export function targetOf(node: Node): Node | undefined {
  return node.children.find(({ field }) => field === 'left' || field === 'name' || field === 'key');
}

/** The right side of an assignment or a pair. */
export function valueOf(node: Node): Node | undefined {
  return node.children.find(({ field }) => field === 'right' || field === 'value');
}

/** The entries of an object or dict literal. Spreads and computed keys are left out. */
export function entriesOf(object: Node): ObjectEntry[] {
  return object.children.flatMap((child) => entryOf(child) ?? []);
}

export function entryOf(node: Node): ObjectEntry | undefined {
  if (node.type === 'shorthand_property_identifier') return { node, key: node.text, value: node };
  if (node.type === 'method_definition') return { node, key: nameOf(node), value: node };
  const name = node.kind === 'pair' ? targetOf(node) : undefined;
  const value = name && valueOf(node);
  if (!name || !value) return undefined;
  const literal = name.type === 'property_identifier' || node.type === 'keyword_argument';
  const key = literal ? name.text : constantOf(name);
  return key === undefined ? undefined : { node, key, value };
}

/** The entry or keyword argument whose value a node is. */
export function entryHolding(value: Node): ObjectEntry | undefined {
  return entryOf(value) ?? (value.field === 'value' && value.parent ? entryOf(value.parent) : undefined);
}

/** The call that is given an entry: as a keyword argument, or in an object among its arguments. */
export function callWithEntry({ node }: ObjectEntry): CallNode | undefined {
  return callAround(node) ?? (node.parent && callAround(node.parent));
}

/** The named arguments of a call: its keywords, and the entries of object literals among its arguments. */
export function optionsOf(call: CallNode): ObjectEntry[] {
  const objects = call.args.map(unwrap).filter((arg) => arg.kind === 'object');
  return [...call.keywords, ...objects.flatMap(entriesOf)];
}

/** A function's parameters, without the `self` or `cls` of a method. */
export const parametersOf = once((fn: Node): Parameter[] => {
  const single = fn.child('parameter');
  const nodes = single ? [single] : (fn.child('parameters')?.children ?? []);
  return nodes
    .filter(
      (node, index) => !node.type.endsWith('_separator') && !(index === 0 && /^(self|cls|this)\b/.test(node.text)),
    )
    .map((node) => ({
      node,
      pattern:
        node.child('pattern') ??
        node.child('name') ??
        (node.type === 'typed_parameter' ? (node.children[0] ?? node) : node),
      fallback: node.child('value'),
      type: node.child('type'),
    }));
});

/** What a call passes for a parameter of a function. */
export function argumentFor(call: CallNode, fn: Node, parameter: Node): Node | undefined {
  const parameters = parametersOf(fn);
  const index = parameters.findIndex(({ node }) => node === parameter);
  const name = parameters[index]?.pattern.text;
  const positional = call.args.slice(0, index + 1).some((arg) => arg.kind === 'spread') ? undefined : call.args[index];
  return call.keywords.find(({ key }) => key === name)?.value ?? positional;
}

/** The expressions that a function returns or yields. */
export const returnsOf = once((fn: Node): Node[] => {
  const body = fn.child('body');
  if (!body) return [];
  if (body.type !== 'block' && body.type !== 'statement_block') return [body];
  const values: Node[] = [];
  body.walk((node) => {
    if ((node.kind === 'return' || node.type.startsWith('yield')) && node.children[0]) values.push(node.children[0]);
    return node.kind !== 'function' && node.kind !== 'class' && node.kind !== 'return';
  });
  return values;
});

export function ternaryOf(node: Node): { condition: Node | undefined; branches: Node[] } {
  const condition = node.children[node.file.language.conditionIndex];
  return { condition, branches: node.children.filter((child) => child !== condition) };
}

/** The decorators of a function or class, as written. */
export function decoratorsOf(node: Node): string[] {
  const holder = node.parent?.type === 'decorated_definition' ? node.parent : node;
  return holder.children.filter((child) => child.type === 'decorator').map((child) => child.text);
}

export function isSelf(node: Node): boolean {
  return node.file.language.isSelf(node);
}

export function isConstructor(fn: Node): boolean {
  return /^(constructor|__init__|__post_init__)$/.test(nameOf(fn));
}

/** The class that a function is a method of. */
export function classOf(fn: Node): Node | undefined {
  const owner = fn.closest((node) => node.kind === 'class' || node.kind === 'function' || node.kind === 'object');
  return owner?.kind === 'class' ? owner : undefined;
}

/** The call that joins this list into a string. */
export function joinOf(list: Node): CallNode | undefined {
  return list.file.language.joinOf(list);
}

/** The value under a key of an object or dict literal. */
export function valueAt(object: Node, key: string): Node | undefined {
  const value = entriesOf(object).find((entry) => entry.key === key)?.value;
  return value && unwrap(value);
}

/** The function that a node runs in, or the root of its file. */
export function bodyAround(node: Node): Node {
  return node.closest('function') ?? node.file.root;
}

/** The function whose result a value is: by `return`, or as the body of an arrow function or a lambda. */
export function functionReturning({ parent }: Node): Node | undefined {
  if (parent?.kind === 'return') return parent.closest('function');
  return parent?.kind === 'function' ? parent : undefined;
}

/** `a ?? b`, `a || b` or `a or b`. */
export function isFallbackOperator(node: Node | undefined): boolean {
  return node?.operator === '??' || node?.operator === '||' || node?.operator === 'or';
}

/** Python's `list[1:]`. */
export function isSlice(node: Node): boolean {
  return node.kind === 'index' && node.child('subscript')?.type === 'slice';
}

/** In an `import`, or in the braces of an `export`, where a name is only handed on. */
export function isInImport(node: Node): boolean {
  return node.closest(({ type }) => /^(import_|export_clause)/.test(type)) !== undefined;
}
