// Adds to the named options of a call.
import { isNothing, sourcesOf } from '../flow/values';
import type { ModelRequest } from '../frameworks/framework';
import { optionOf, optionsOfCall } from '../frameworks/options';
import { insertion, parenthesesFor, replacement, wrapping } from '../syntax/change';
import { isPython } from '../syntax/file';
import { writerOf } from '../syntax/languages';
import { indentOf, startsLine } from '../syntax/layout';
import { callOf, entryOf, unwrap, valueAt } from '../syntax/shapes';
import type { CallNode, Node } from '../syntax/tree';
import type { EditPlan } from './plan';
import { refuse } from './refusal';

/** A call with its named options. */
type Configured = Pick<ModelRequest, 'options'> & { node?: Node };

/** Adds an option to the object, dict or call that holds a request's other options. */
export function addOption(plan: EditPlan, request: Configured, key: string, value: string): void {
  const holder = holderOf(request);
  if (holder) addEntry(plan, holder, key, value);
  else addBesideArgument(plan, request, `${key}: ${value}`);
}

/** The same for any code that can stand among the options, such as a spread. */
export function addToOptions(plan: EditPlan, request: Configured, code: string): void {
  const holder = holderOf(request);
  if (holder) plan.append(holder, code);
  else addBesideArgument(plan, request, code);
}

/** For options that are put together elsewhere, and handed to the call as a whole. */
function addBesideArgument(plan: EditPlan, request: Configured, code: string): void {
  const argument = callOf(request.node)?.args[0];
  const isWhole = argument && ['name', 'member', 'call'].includes(unwrap(argument).kind);
  if (!isWhole) refuse('The options of the request are set one by one.');
  plan.add(...wrapping(argument, '{ ...', `, ${code} }`));
}

function holderOf({ options, node }: Configured): Node | undefined {
  const sibling =
    optionOf({ options, hasUnseenOptions: false }, 'messages', 'input', 'model') ?? [...options.values()][0];
  const entry = sibling && entryOf(sibling.parent?.kind === 'pair' ? sibling.parent : sibling);
  if (entry && entry.value === sibling) return entry.node.parent;
  if (node && isPython(node.file)) return node.child('arguments');
  return callOf(node)?.args.find(({ kind }) => kind === 'object');
}

/** Adds a value under some keys, inside the objects that are there already. */
export function addNestedOption(
  plan: EditPlan,
  request: Configured & { node: Node },
  keys: string[],
  value: string,
): void {
  const [first = '', ...rest] = keys;
  const writer = writerOf(request.node.file);
  const nested = (path: string[]): string => path.reduceRight((inner, key) => writer.record({ [key]: inner }), value);
  let object = request.options.get(first);
  if (!object) return addOption(plan, request, first, nested(rest));
  for (const [index, key] of rest.entries()) {
    const holder = unwrap(object);
    if (holder.kind !== 'object' || holder.children.some(({ kind }) => kind === 'spread'))
      refuse(`\`${first}\` is made elsewhere.`);
    object = valueAt(holder, key);
    if (!object) return addEntry(plan, holder, key, nested(rest.slice(index + 1)));
  }
  refuse(`\`${keys.join('.')}\` is set already.`);
}

export function addEntry(plan: EditPlan, list: Node, key: string, value: string): void {
  plan.append(list, list.kind === 'object' ? writerOf(list.file).entry(key, value) : `${key}=${value}`);
}

/** Adds an item to the end of an option that is a list. A function that stands alone becomes one. */
export function addToListOption(plan: EditPlan, call: CallNode, option: string, item: string): void {
  const writer = writerOf(call.node.file);
  const options = optionsOfCall(call, call.keywords.length ? -1 : 0);
  const list = optionOf(options, option);
  const spread =
    call.args[0]?.kind === 'object' ? call.args[0].children.find(({ kind }) => kind === 'spread') : undefined;
  if (spread && !list) {
    // Ahead of the spread, it replaces nothing that a caller sets.
    const gap = startsLine(spread) ? `\n${indentOf(spread)}` : ' ';
    return plan.add(insertion(spread.file, spread.start, `${writer.entry(writer.name(option), `[${item}]`)},${gap}`));
  }
  if (options.hasUnseenOptions && !list)
    refuse(`Some options come from elsewhere, and may set \`${writer.name(option)}\`.`);
  if (!list) return addOption(plan, options, writer.name(option), `[${item}]`);
  if (!call.node.contains(list)) refuse(`\`${writer.name(option)}\` is set apart from the call.`);
  if (unwrap(list).kind === 'list') return plan.append(unwrap(list), item);
  if (isNothing(list)) return plan.add(replacement(list, `[${item}]`));
  const kinds = new Set(sourcesOf(list).map(({ kind }) => kind));
  const isOnly = (kind: Node['kind']): boolean => kinds.size === 1 && kinds.has(kind);
  if (isOnly('function') && option.endsWith('Callback')) return plan.add(...wrapping(list, '[', `, ${item}]`));
  if (!isOnly('list')) refuse(`Cacheblame cannot tell whether \`${writer.name(option)}\` is a list.`);
  const [open, close] = parenthesesFor(list);
  plan.add(...wrapping(list, `[${writer.spread(open)}`, `${close}, ${item}]`));
}
