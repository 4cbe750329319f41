// What an expression's value is, as opposed to what it is made of. Both are read off a trace.
import { calleesOf, callsOwnCode } from '../semantic/call-graph';
import { definitionsOf } from '../semantic/symbols';
import { callOf, memberOf, unwrap } from '../syntax/shapes';
import type { Node } from '../syntax/tree';
import { partsOf } from './parts';
import type { FlowStep } from './step';
import { STEPS, trace } from './trace';
import { writesTo } from './writes';

const MAX_ALIASES = 120;
const GIVES_TEXT =
  /^(str|repr|String|join|dumps|stringify|format|render|to(ISO|UTC|Date|Locale\w*)?String|isoformat|strftime|read_text|[lr]?strip|trim\w*|replace(All)?|dedent|(safe_)?substitute|decode)$/;

/** Every expression whose text or items can end up in this one's value. */
export function ingredientsOf(node: Node): Node[] {
  return [...new Set(trace(node, STEPS.allInputs).map((step) => step.node))];
}

/** The names, members, branches and calls that only hand the value on, and the expressions that make it. */
export function aliasesOf(node: Node): FlowStep[] {
  return trace(node, MAX_ALIASES, isOnlyPart);
}

/** Whether a step is an ingredient of the next one, and not the same value. */
function isOnlyPart({ next, write, outline }: FlowStep): boolean {
  if (outline) return true;
  if (!next || next.path.length) return false;
  return !passesValueOn(next.node) || write?.kind === 'insert' || write?.kind === 'append';
}

/** The expressions that make the value, at the far end of its aliases. One that cannot be followed is its own source. */
export function sourcesOf(node: Node): Node[] {
  const whole = aliasesOf(node).filter(({ path }) => !path.length);
  const passed = new Set(whole.map((step) => nextWhole(step)));
  const nodes = new Set(whole.map((step) => step.node));
  // A trace visits an expression once, so a second way to it ends early.
  const isEnd = (step: FlowStep): boolean =>
    !passed.has(step) &&
    !(passesValueOn(step.node) && partsOf(step).some((part) => nodes.has(part.node) && part.node !== step.node));
  return [...new Set(whole.filter(isEnd).map((step) => step.node))];
}

/** Whether the value is a string on every way to it. */
export function isText(node: Node): boolean {
  return holdsDeclaredText(node) || sourcesOf(node).every(makesText);
}

/** The same, where it may also be absent. */
export function isTextOrNothing(node: Node): boolean {
  return holdsDeclaredText(node) || sourcesOf(node).every((source) => makesText(source) || isNothing(source));
}

/** Whether a variable or a field is declared as `name?:`, or with a type that allows nothing. */
export function isDeclaredOptional(node: Node): boolean {
  return definitionsOf(node).some(
    ({ node: declaration, type }) =>
      /^[\w ]+\?/.test(declaration.text) || /\b(None|Optional|undefined|null)\b/.test(type?.text ?? ''),
  );
}

export function isNothing({ text }: Node): boolean {
  return /^(None|null|undefined|false|False|''|""|``)$/.test(text);
}

function makesText(source: Node): boolean {
  if (source.operator === '+' || source.operator === '%')
    return source.children.some(({ kind }) => kind === 'string') || source.children.some(makesText);
  const name = callOf(source)?.name ?? '';
  const readsText = /^readFile(Sync)?$/.test(name) && /utf-?8/i.test(source.text);
  return source.kind === 'string' || GIVES_TEXT.test(name) || readsText || isDeclaredText(source);
}

/** Also a variable that is only given what a function declares as text. */
function holdsDeclaredText(node: Node): boolean {
  if (isDeclaredText(node)) return true;
  const writes = node.kind === 'name' ? writesTo(node) : [];
  return (
    writes.length > 0 && writes.every(({ kind, value }) => kind === 'value' && value && isDeclaredText(unwrap(value)))
  );
}

function isDeclaredText(node: Node): boolean {
  const types = callOf(node)
    ? calleesOf(node).map((fn) => fn.child('return_type'))
    : definitionsOf(node).map(({ type, path }) => (path.length ? undefined : type));
  return types.length > 0 && types.every((type) => /^:?\s*(string|str|Promise<string>)$/.test(type?.text ?? ''));
}

function passesValueOn(node: Node): boolean {
  if (node.kind === 'call') return memberOf(node) !== undefined || callsOwnCode(node);
  if (node.kind === 'binary') return /^(\?\?|\|\||&&|or|and)$/.test(node.operator ?? '');
  return /^(name|member|index|wrapper|ternary)$/.test(node.kind);
}

function nextWhole({ next }: FlowStep): FlowStep | undefined {
  return next?.path.length ? nextWhole(next) : next;
}
