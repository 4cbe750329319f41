// The named options of a call, wherever they are put together.
import { writesTo } from '../flow/writes';
import { calleesOf, callSitesOf } from '../semantic/call-graph';
import { callOf, entriesOf, returnsOf, unwrap } from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';
import type { ModelRequest } from './framework';
import { isHelperFunction } from './imports';

export type Options = Pick<ModelRequest, 'options' | 'hasUnseenOptions'>;

const MAX_DEPTH = 4;

/** Its keywords, and what the objects among its arguments hold. The argument at `position` is taken for one. */
export function optionsOfCall(call: CallNode, position = 0): Options {
  const found: Options = {
    options: new Map(call.keywords.map(({ key, value }) => [key, value])),
    hasUnseenOptions: false,
  };
  for (const arg of call.args) {
    if (arg === call.args[position] || arg.kind === 'spread' || arg.kind === 'object') add(found, arg, 0);
  }
  return found;
}

export function optionsIn(record: Node): Options {
  const found: Options = { options: new Map(), hasUnseenOptions: false };
  add(found, record, 0);
  return found;
}

/** The first of some options that is given, under its name in camel case or in snake case. */
export function optionOf({ options }: Options, ...names: string[]): Node | undefined {
  const spellings = names.flatMap((name) => [name, name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)]);
  return spellings.map((name) => options.get(name)).find((value) => value !== undefined);
}

/** The expressions that a call is given. */
export function argumentsOf({ args, keywords }: CallNode): Node[] {
  return [...args, ...keywords.map(({ value }) => value)];
}

function add(found: Options, source: Node, depth: number): void {
  const node = unwrap(source.kind === 'spread' ? (source.children[0] ?? source) : source);
  const call = callOf(node);
  if (node.kind === 'object' || (call && (call.name === 'dict' || isHelperFunction(call.callee)))) {
    for (const { key, value } of call?.keywords ?? entriesOf(node)) found.options.set(key, value);
    const spreads = (call?.args ?? node.children).filter(({ kind }) => kind === 'spread');
    const whole = call && !call.keywords.length ? call.args.slice(0, 1) : [];
    for (const each of spreads.length ? spreads : whole) add(found, each, depth + 1);
    return;
  }
  if (call?.callee.text === 'Object.assign') return call.args.forEach((each) => add(found, each, depth + 1));
  if (call && depth < MAX_DEPTH) for (const built of builtFor(call)) add(found, built, depth + 1);
  const writes = node.kind === 'name' && depth < MAX_DEPTH ? writesTo(node) : [];
  found.hasUnseenOptions ||= !writes.length || writes.some(({ kind }) => kind === 'parameter' || kind === 'import');
  for (const write of writes) {
    const [key, deeper] = write.kind === 'insert' ? write.keys : [];
    if (write.kind === 'insert' && key && !deeper) found.options.set(key, write.value);
    else if (write.kind === 'value' && write.value && !write.path.length) add(found, write.value, depth + 1);
  }
}

/** What a helper returns, if it works for this call alone. Options that it shares hold other callers' values too. */
function builtFor({ node }: CallNode): Node[] {
  const [fn, another] = calleesOf(node);
  if (!fn || another || !/\b(model|messages)\b/.test(fn.text)) return [];
  return returnsOf(fn).length === 1 && callSitesOf(fn).length === 1 ? returnsOf(fn) : [];
}
