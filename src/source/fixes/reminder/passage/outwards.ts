// Single steps from an expression to the code around it that holds nothing more.
import { isNothing, sourcesOf } from '../../../flow/values';
import { promptsWith } from '../../../prompt/routes';
import { callSitesOf } from '../../../semantic/call-graph';
import { bindingOf } from '../../../semantic/scopes';
import { definitionsOf } from '../../../semantic/symbols';
import { iterablesAround } from '../../../syntax/control';
import { callAround, callOn, entryOf, isFallbackOperator, joinOf, returnsOf, targetOf } from '../../../syntax/shapes';
import { constantOf } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import type { BlamedValue, Fragment } from './fragment';
import { nameInCode } from './names';
import { additionAround, additionHolding } from './sections';
import { isSmall } from './values';

const TIDYING_METHOD = /^(trim\w*|[lr]?strip|filter|slice|sort)$/;
const TIDYING_FUNCTION = /^(dedent|cleandoc|sorted)$/;
const AND = /^(&&|and)$/;

/** A `map`, a `join`, a `trim` or a choice around a fragment. */
export function widerExpression(fragment: Fragment, blamed: BlamedValue): Fragment | undefined {
  const { node } = fragment;
  const list = listMadeWith(node);
  if (list) return { ...fragment, node: list, isList: true, comesAndGoes: true };
  const join = joinOf(node);
  if (join) return { ...fragment, node: join.node, isList: false };
  const method = callOn(node);
  if (method && TIDYING_METHOD.test(method.name)) return { ...fragment, node: method.node };
  const call = callAround(node);
  if (call && TIDYING_FUNCTION.test(call.name)) return { ...fragment, node: call.node };

  const choice = node.parent;
  const operator = choice?.operator ?? '';
  const isChoice = choice?.kind === 'ternary' || AND.test(operator) || isFallbackOperator(choice);
  if (!choice || !isChoice || !isSmall(choice, blamed.node)) return undefined;
  const mayBeAbsent = !fragment.isList && (AND.test(operator) || choice.children.some(isAbsent));
  return { ...fragment, node: choice, comesAndGoes: true, mayBeAbsent };
}

/** The one read of the variable that a fragment is put into, or the one call of the function that returns it. */
export function soleUseOf(fragment: Fragment, blamed: BlamedValue): Fragment | undefined {
  const node = soleReadOfVariable(fragment.node, blamed) ?? soleCallOfFunction(fragment.node, blamed);
  if (!node) return undefined;
  const mayBeAbsent = !fragment.isList && sourcesOf(node).some(isAbsent);
  const name = blamed.isClock ? fragment.name : (fragment.name ?? nameInCode(node));
  return { ...fragment, node, mayBeAbsent, name };
}

/** The item of a list that holds an expression: itself, its spread, or a block of text with no cache marker. */
export function itemAround(node: Node): Node | undefined {
  const item = textBlockAround(node) ?? (node.parent?.kind === 'spread' ? node.parent : node);
  const isInList = item.parent?.kind === 'list' && !isRoleAndText(item.parent);
  return isInList || additionAround(item) ? item : undefined;
}

/** Whether a string is made once for each item of a list. */
export function isMadeForEachItem(string: Node): boolean {
  const outer = string.closest(({ kind }) => kind === 'function' || kind === 'comprehension');
  if (outer && (outer.kind === 'comprehension' || callAround(outer)?.name === 'map')) return true;
  const addition = additionHolding(string);
  const declaration = addition && definitionsOf(addition.container)[0]?.node;
  return declaration !== undefined && iterablesAround(string).some(({ loop }) => !loop.contains(declaration));
}

/** `null`, `None` or `false`, which would show as a word in a string. */
function isAbsent(node: Node): boolean {
  return isNothing(node) && node.kind !== 'string';
}

/** The comprehension or `map` that makes each of its items with this expression. */
function listMadeWith(node: Node): Node | undefined {
  if (node.parent?.kind === 'comprehension' && node.field === 'body') return node.parent;
  const callback = node.closest('function');
  const call = callback && returnsOf(callback).includes(node) ? callAround(callback) : undefined;
  return call?.name === 'map' ? call.node : undefined;
}

function soleReadOfVariable({ parent }: Node, blamed: BlamedValue): Node | undefined {
  const target = parent?.kind === 'assignment' && !parent.operator ? targetOf(parent) : undefined;
  const binding = target?.kind === 'name' ? bindingOf(target) : undefined;
  if (binding?.references.length !== 1) return undefined;
  const isAlwaysSmall = binding.definitions.every(
    ({ kind, node, value }) => kind === 'value' && (!value || isSmall(node, blamed.node)),
  );
  return isAlwaysSmall ? binding.references[0] : undefined;
}

/** Of several calls, those that reach no prompt do not count. */
function soleCallOfFunction(result: Node, blamed: BlamedValue): Node | undefined {
  const fn = result.closest('function');
  if (!fn || !returnsOf(fn).includes(result) || !isSmall(fn, blamed.node)) return undefined;
  const calls = callSitesOf(fn).map(({ node }) => node);
  const relevant = calls.length > 1 ? calls.filter((call) => promptsWith(call).length > 0) : calls;
  return relevant.length === 1 ? relevant[0] : undefined;
}

/** The `{ type: 'text', text }` around a text. A block with a third entry has a marker, and must stay. */
function textBlockAround({ parent: pair }: Node): Node | undefined {
  const isText = pair?.kind === 'pair' && entryOf(pair)?.key === 'text';
  return isText && pair.parent?.children.length === 2 ? pair.parent : undefined;
}

/** `("system", text)`, which is one message and no list of lines. */
function isRoleAndText({ type, children }: Node): boolean {
  const [role] = children;
  return role !== undefined && children.length === 2 && (type === 'tuple' || constantOf(role) === 'system');
}
