// One step back from an expression, to the expressions that give it its value.
import { isItem, writesTo } from '../../flow/writes';
import { bindingOf, type Definition } from '../../semantic/scopes';
import { isGetter } from '../../semantic/symbols';
import type { Node } from '../../syntax/node';
import { argumentFor, callOf, entriesOf, memberOf, returnsOf, ternaryOf, unwrap, type Call } from '../../syntax/shapes';

/** Chooses among the calls of a function. */
export type Callers = (fn: Node) => Call[];

export function originsOf(wrapped: Node, callers: Callers = wrapped.symbols.callSites): Node[] {
  const { symbols } = wrapped;
  const node = unwrap(wrapped);
  if (node.kind === 'ternary') return ternaryOf(node).branches;
  if (node.kind === 'binary') return /^(\?\?|\|\||or)$/.test(node.operator ?? '') ? node.children : [];
  if (node.kind === 'call' && !memberOf(node)) return symbols.callees(node).flatMap(returnsOf);
  const member = memberOf(node);
  const definitions = symbols.definitions(node);
  if (member && !definitions.length) return pick([member.object], member.name, callers);
  return definitions.flatMap((definition) => {
    const { kind, value, path } = definition;
    if (value?.kind === 'function') return isGetter(value) ? returnsOf(value) : [];
    if (kind === 'element' || kind === 'import') return [];
    const passed = kind === 'parameter' ? argumentsOf(definition, callers) : [];
    return path.reduce((nodes, key) => pick(nodes, key, callers), value ? [...passed, value] : passed);
  });
}

/** The expressions at the far end of all such steps. */
export function sourcesOf(node: Node, callers?: Callers, seen = new Set<Node>()): Node[] {
  if (seen.has(node) || seen.size > 60) return [];
  seen.add(node);
  const origins = originsOf(node, callers);
  return origins.length ? origins.flatMap((origin) => sourcesOf(origin, callers, seen)) : [unwrap(node)];
}

/** Calls whose result is made of their arguments. */
const KEEPS_ARGUMENTS =
  /^(join|map|flatMap|dedent|format|strftime|concat|replace|str|String|all|gather|dict|list|sorted|stringify|dumps)$/;

/** Every expression whose text or items can end up in this one's value. */
export function ingredientsOf(start: Node): Node[] {
  const found = new Set([start]);
  // A helper that was entered from here gets its arguments from here, not from its other callers.
  const entered = new Map<Node, Call[]>();
  const callers: Callers = (fn) => entered.get(fn) ?? fn.symbols.callSites(fn);
  for (const node of found) {
    if (found.size > 400) break;
    const call = node.kind === 'call' ? callOf(node) : undefined;
    for (const fn of call ? node.symbols.callees(node) : []) entered.set(fn, [...(entered.get(fn) ?? []), call!]);
    const isVariable = node.kind === 'name' || node.kind === 'member';
    const added = isVariable ? insertedInto(node) : [];
    const origins = node.kind === 'function' ? returnsOf(node) : [...originsOf(node, callers), ...added];
    for (const next of origins.length || isVariable ? origins : partsOf(node, call)) found.add(next);
  }
  return [...found];
}

/** Where one key of a record is read, what goes under its other keys is no part of that. */
function insertedInto(container: Node): Node[] {
  const read = container.parent && memberOf(container.parent);
  const isElsewhere = ([key]: string[]): boolean =>
    read?.object === container && container.parent!.kind === 'index' && !!key && !isItem(key) && key !== read.name;
  return writesTo(container).flatMap((write) =>
    write.kind === 'insert' && !isElsewhere(write.keys) ? [write.value] : [],
  );
}

function partsOf(node: Node, call: Call | undefined): Node[] {
  if (!call) return node.children;
  const args = KEEPS_ARGUMENTS.test(call.name) ? [...call.args, ...call.keywords.map(({ value }) => value)] : [];
  return call.receiver ? [call.receiver, ...args] : args;
}

/** The parameter that a name stands for, if nothing else is ever assigned to it. */
export function parameterOf(node: Node): Definition | undefined {
  const definitions = bindingOf(unwrap(node))?.definitions ?? [];
  return definitions.length === 1 && definitions[0]!.kind === 'parameter' ? definitions[0] : undefined;
}

/** What one call passes for a parameter, also where that is a key of an options object. */
export function passedBy(call: Call, { node, path }: Definition): Node | undefined {
  const argument = argumentFor(call, node.closest('function')!, node);
  return path.reduce(
    (object, key) => object && entriesOf(unwrap(object)).find((entry) => entry.key === key)?.value,
    argument,
  );
}

function argumentsOf({ node }: Definition, callers: Callers): Node[] {
  const fn = node.closest('function')!;
  return callers(fn).flatMap((call) => argumentFor(call, fn, node) ?? []);
}

let depth = 0;

function pick(objects: Node[], key: string, callers: Callers): Node[] {
  // `node = node.next` would never end.
  if (depth > 3) return [];
  depth++;
  try {
    return objects
      .flatMap((object) => sourcesOf(object, callers))
      .flatMap((source) => {
        if (source.kind === 'list') return source.children[Number(key)] ?? [];
        const entries = source.kind === 'object' ? entriesOf(source) : (callOf(source)?.keywords ?? []);
        return entries.filter((entry) => entry.key === key).map(({ value }) => value);
      });
  } finally {
    depth--;
  }
}
