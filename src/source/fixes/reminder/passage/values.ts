// What an expression in a prompt holds.
import { STEPS, trace } from '../../../flow/trace';
import { ingredientsOf } from '../../../flow/values';
import { volatilesIn, type Volatile } from '../../../flow/volatile';
import { bindingOf } from '../../../semantic/scopes';
import { conditionsAround, guardsBefore } from '../../../syntax/control';
import { callOf, returnsOf, ternaryOf, unwrap } from '../../../syntax/shapes';
import { decode } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { words, wordsOf } from '../../../syntax/words';

/** More fixed text than this is taken for standing rules, which stay in the system prompt. */
const MAX_SECTION_TEXT = 300;

export function clocksIn(node: Node): Volatile[] {
  return volatilesIn(trace(node, STEPS.oneValue)).filter(({ kind }) => kind === 'clock');
}

/** A clock, or what is shown with one and changes no faster. */
export function belongsToClock(node: Node): boolean {
  return /\b(tz|zone|timezone|offset)\b/.test(words(node.text)) || (clocksIn(node).length > 0 && !isLong(node));
}

/** Whether a value is one literal, perhaps by way of variables that are only ever given that. */
export function isConstant(node: Node): boolean {
  const flow = trace(node, STEPS.oneValue);
  const isLiteral = ({ kind, type }: Node): boolean => kind === 'string' || /^(number|integer|float)$/.test(type);
  const others = flow.filter((step) => !isLiteral(step.node));
  if (flow.length - others.length !== 1) return false;
  return (
    others.every((step) => step.node.kind === 'name') && flow.every(({ write }) => !write || write.kind === 'value')
  );
}

/** Whether a value is much text of its own, such as the standing rules. */
export function isLong(node: Node): boolean {
  const ingredients = ingredientsOf(node);
  const readsFile = ingredients.some((each) => /^read(_text|File(Sync)?)?$/.test(callOf(each)?.name ?? ''));
  const isRepeated = ingredients.some((each) => each.operator === '*' || callOf(each)?.name === 'repeat');
  const isNamedSo = /\b(rules|prompt|instructions?|base|persona|system)$/.test(wordsOf(node));
  return readsFile || isRepeated || isNamedSo || fixedLength(ingredients) > MAX_SECTION_TEXT;
}

/** Whether some code holds little more than the changing value, so that all of it may move. */
export function isSmall(code: Node, value: Node): boolean {
  // A string that stands alone is a docstring.
  const strings = code.all('string').filter(({ parent }) => parent?.type !== 'expression_statement');
  if (fixedLength(strings) > MAX_SECTION_TEXT) return false;
  const sums = code.all('binary').filter(({ operator }) => operator === '+');
  const shown = [
    ...strings.flatMap((string) => decode(string).holes.map((hole) => hole.value)),
    ...sums.flatMap(({ children }) => children),
    ...code.all('ternary').flatMap((ternary) => ternaryOf(ternary).branches),
    ...code.all('function').flatMap(returnsOf),
  ];
  const others = shown.filter((node) => /^(name|member|call)$/.test(unwrap(node).kind) && !isRelated(node, value));
  return !others.some(isLong);
}

function isRelated(node: Node, value: Node): boolean {
  return node.contains(value) || ingredientsOf(node).includes(value) || sharesVariable(node, value);
}

function fixedLength(nodes: Node[]): number {
  const strings = nodes.filter(({ kind, type }) => kind === 'string' && type !== 'concatenated_string');
  return strings.reduce((length, string) => length + decode(string).text.length, 0);
}

/** Whether the value itself decides if this code runs, as with a section that is left out when it is empty. */
export function dependsOnValue(code: Node, value: Node): boolean {
  return conditionsOf(code).some((condition) => sharesVariable(condition, value));
}

/** The conditions under which a node runs within its function. */
export function conditionsOf(node: Node): Node[] {
  return [...conditionsAround(node), ...guardsBefore(node)].filter(({ parent }) => parent?.kind !== 'loop');
}

export function sharesVariable(node: Node, value: Node): boolean {
  const own = new Set([value, ...ingredientsOf(value)].flatMap(variablesIn));
  return node.file === value.file && variablesIn(node).some((variable) => own.has(variable));
}

/** The variables and fields of `self` that an expression reads, as they are spelled. */
function variablesIn(node: Node): string[] {
  const holdsData = (name: Node): boolean =>
    bindingOf(name)?.definitions.some((each) => each.kind !== 'import' && each.node.kind !== 'function') ?? false;
  const fields = node.all('member').filter(({ text }) => /^(this|self)\.#?\w+$/.test(text));
  return [...node.all('name').filter(holdsData), ...fields].map(({ text }) => text);
}
