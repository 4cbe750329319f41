// What an expression in a prompt holds.
import { STEPS, trace } from '../../../flow/trace';
import { ingredientsOf } from '../../../flow/values';
import { volatilesIn, type Volatile } from '../../../flow/volatile';
import { bindingOf } from '../../../semantic/scopes';
import { conditionsAround, guardsBefore } from '../../../syntax/control';
import { callOf, nameOf, returnsOf, ternaryOf, unwrap } from '../../../syntax/shapes';
import { constantOf, decode } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { words, wordsOf } from '../../../syntax/words';

/** More fixed text than this is taken for standing rules, which stay in the system prompt. */
const MAX_SECTION_TEXT = 300;

/** Words of a name that say how a value is made, and not what it is. */
const GENERIC_WORD =
  /^(get|read|load|fetch|build|format|formatted|render|make|create|generate|current|section|block|prompt|text|str|string|content|value|result|data|lines?|parts?|items?|list|out|length|size|self|this|is|has|to|as|for|of|[a-z])$/;
/** Calls that only pass on what their receiver or first argument holds. */
const RESHAPES =
  /^(join|map|forEach|flatMap|filter|slice|sort|sorted|reverse|reversed|trim\w*|[lr]?strip|to\w+|str|repr|String|len|dumps|stringify|enumerate|items|values|entries|keys|format|dedent|split\w*|[sS]et|list|tuple|from|parse|loads?|read(_text|File(Sync)?)?|open)$/;
/** Text that ends in `Open tasks:`, `## Open tasks` or `<tasks>`. A group has the words. */
const ENDS_IN_LABEL = /(?:^|\n)\W*?(?:([a-z][a-z ]{1,24}):[ \t]*|#+ ([a-z][a-z ]{1,24})\s*|<([\w-]{2,24})>\s*)$/i;
const LONGEST_LABEL_LINE = 80;
const MAX_NAME_DEPTH = 8;
const MOST_WORDS_IN_NAME = 3;

export function clocksIn(node: Node): Volatile[] {
  return volatilesIn(trace(node, STEPS.oneValue)).filter(({ kind }) => kind === 'clock');
}

/** A clock, or what is shown with one and changes no faster. */
export function belongsToClock(node: Node): boolean {
  return /\b(tz|zone|timezone|offset)\b/.test(words(node.text)) || (clocksIn(node).length > 0 && !isLong(node));
}

export function isConstant(node: Node): boolean {
  const flow = trace(node, STEPS.oneValue);
  const isLiteral = ({ kind, type }: Node): boolean => kind === 'string' || /^(number|integer|float)$/.test(type);
  const isPlain = flow.every(
    (step) => isLiteral(step.node) || (step.node.kind === 'name' && step.write?.kind !== 'append'),
  );
  const literals = flow.filter((step) => isLiteral(step.node));
  return isPlain && literals.length === 1 && flow.every(({ write }) => !write || write.kind === 'value');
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
  const strings = code.all('string').filter(({ parent }) => parent?.type !== 'expression_statement');
  const shown = [
    ...strings.flatMap((string) => decode(string).holes.map((hole) => hole.value)),
    ...code
      .all('binary')
      .filter(({ operator }) => operator === '+')
      .flatMap(({ children }) => children),
    ...code.all('ternary').flatMap((ternary) => ternaryOf(ternary).branches),
    ...code.all('function').flatMap(returnsOf),
  ];
  const others = shown.filter((node) => /^(name|member|call)$/.test(unwrap(node).kind) && !isRelated(node, value));
  return fixedLength(strings) <= MAX_SECTION_TEXT && !others.some(isLong);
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

/** A name for what a value holds, from the code's own names. Only a clock's starts with `time`. */
export function nameFor(node: Node | undefined, fallback = ''): string {
  const name = (node && subjectOf(node, 0)) || plainName(fallback) || 'context';
  return /^time\b/.test(name) ? `current-${name}` : name;
}

/** The name that a short label or a heading in markup gives to the value after it. */
export function nameInLabel(textBefore: string): string | undefined {
  const label = ENDS_IN_LABEL.exec(textBefore.slice(-LONGEST_LABEL_LINE))?.slice(1).find(Boolean);
  return label && plainName(label) ? nameFor(undefined, label) : undefined;
}

function subjectOf(wrapped: Node, depth: number): string {
  const node = unwrap(wrapped);
  const fileName = /([\w-]+)\.[a-z]{2,5}$/.exec(constantOf(node) ?? '')?.[1];
  const own = RESHAPES.test(callOf(node)?.name ?? '') ? '' : plainName(fileName ?? nameOf(node));
  if (own || depth > MAX_NAME_DEPTH) return own;
  for (const source of sourcesOfName(node)) {
    const name = subjectOf(source, depth + 1);
    if (name) return name;
  }
  return '';
}

/** Where to look for a name, if an expression has none of its own. */
function sourcesOfName(node: Node): Node[] {
  const call = callOf(node);
  const isModule = /^(JSON|json|Object|Array|yaml|fs|textwrap)$/.test(call?.receiver?.text ?? '');
  if (call) return call.receiver && !isModule ? [call.receiver, ...call.args] : call.args;
  if (node.kind === 'name') return (bindingOf(node)?.definitions ?? []).flatMap(({ value }) => value ?? []);
  if (node.kind === 'string') return decode(node).holes.map(({ value }) => value);
  if (node.kind === 'comprehension') return node.children.flatMap((clause) => clause.child('right') ?? []);
  if (node.kind === 'ternary') return [ternaryOf(node).condition ?? node];
  return node.kind === 'member' ? node.children.slice(0, 1) : node.children;
}

function plainName(identifier: string): string {
  const kept = words(identifier)
    .split(' ')
    .filter((word) => !GENERIC_WORD.test(word));
  return kept.slice(0, MOST_WORDS_IN_NAME).join('-');
}
