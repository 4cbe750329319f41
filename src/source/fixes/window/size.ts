// How many messages a stepped window keeps, as code.
import type { EditPlan } from '../../edit/plan';
import { attempt, Refusal, refuse } from '../../edit/refusal';
import { sourcesOf } from '../../flow/values';
import { literalOf } from '../../semantic/constants';
import { lookup } from '../../semantic/scopes';
import { conditionsAround } from '../../syntax/control';
import { isPython } from '../../syntax/file';
import { writerOf } from '../../syntax/languages';
import { statementOf } from '../../syntax/layout';
import { bodyAround, unwrap } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';

/** What one fix does to each of its windows. */
export interface Stepping {
  plan: EditPlan;
  /** The window keeps between half and all of its old size, and not between all and twice. */
  staysWithinLimit: boolean;
  /** Adds a function that finds the start of a window at a user's turn, and returns its name. */
  turnFinder?: (near: Node) => string;
  /** The variables that the fix has declared so far. */
  declared: { scope: Node; name: string }[];
}

export interface Size {
  code: string;
  /** A step has to be even, so that questions and answers leave in pairs. */
  isOdd: boolean;
  /** A setting, which a user may set to 0 for no limit. Python cannot divide by that. */
  mayBeZero?: boolean;
}

export const WHY_IN_STEPS = 'Cut in steps, not on every turn, so that the prompt cache lasts.';
const SMALLEST_TO_HALVE = 4;

/** The least that the window is to keep. `code` stands in where no single node spells the old size. */
export function sizeOf(node: Node, { staysWithinLimit }: Stepping, code = unwrap(node).text): Size {
  if (literalOf(unwrap(node)).text.includes(' % ')) refuse('This window moves in steps already.');
  if (!staysWithinLimit)
    return { code, isOdd: isOdd(node), mayBeZero: isPython(node.file) && !isSpelledAsConstant(code) };
  const value = numberOf(node);
  if (value !== undefined && Math.abs(value) < SMALLEST_TO_HALVE) refuse('The window is too small to halve.');
  const half = Math.floor(Math.abs(value ?? 0) / 2);
  if (/^\d+$/.test(code)) return { code: String(half), isOdd: half % 2 === 1 };
  const halved = isPython(node.file) ? `${grouped(code)} // 2` : `Math.floor(${grouped(code)} / 2)`;
  return { code: halved, isOdd: half % 2 === 1 };
}

/** A count that grows with the list, so that the first item kept is always `offset` past a multiple of the step. */
export function steppedCount(size: Size, list: string, near: Node, offset = 0): string {
  return `${size.code} + ${asTerm(extraItems(size, lengthOf(list, near), offset), near)}`;
}

/** A remainder inside a sum, as each language's usual formatter has it. */
export function asTerm(remainder: string, near: Node): string {
  return isPython(near.file) ? remainder : `(${remainder})`;
}

/** How many items are kept beyond the size. */
export function extraItems(size: Size, length: string, offset = 0): string {
  return `${plus(length, (size.isOdd ? 1 : 0) - offset)} % ${stepOf(size)}`;
}

function isSpelledAsConstant(code: string): boolean {
  return !/[a-z]/.test(code.replace(/\b(?:self|cls)\./g, ''));
}

export function stepOf({ code, isOdd, mayBeZero }: Size): string {
  if (!isOdd) return mayBeZero ? `max(${code}, 1)` : grouped(code);
  const endsInNumber = /(?<=^|\+ )\d+$/;
  return grouped(endsInNumber.test(code) ? code.replace(endsInNumber, (last) => `${Number(last) + 1}`) : `${code} + 1`);
}

function plus(code: string, amount: number): string {
  if (amount === 0) return code;
  return `(${code} ${amount > 0 ? '+' : '-'} ${Math.abs(amount)})`;
}

/** In parentheses, if it has an operator outside any of its own. */
export function grouped(code: string): string {
  return /[\s*+/-]/.test(code.replace(/\(.*?\)|\[.*?\]/g, '')) ? `(${code})` : code;
}

export function lengthOf(list: string, near: Node): string {
  return isPython(near.file) ? `len(${list})` : `${list}.length`;
}

/** The list whose length an expression is. */
export function measuredBy(wrapped: Node): string | undefined {
  const match = /^len\((.+)\)$|^(.+?)\??\.length$/.exec(unwrap(wrapped).text);
  return match?.[1] ?? match?.[2];
}

export function withoutFirst(list: string, count: number, near: Node): string {
  if (!count) return list;
  return isPython(near.file) ? `${list}[${count}:]` : `${list}.slice(${count})`;
}

export function comment({ file }: Node, text: string): string {
  return `${file.language.comment} ${text}`;
}

/** The first of some names that is free at a node. It is then taken for the rest of the fix. */
export function claimName({ declared }: Stepping, at: Node, names: string[]): string {
  const scope = bodyAround(at);
  const isTaken = (name: string): boolean =>
    lookup(name, at) !== undefined || declared.some((each) => each.scope === scope && each.name === name);
  const name = names.map((each) => writerOf(at.file).name(each)).find((each) => !isTaken(each));
  if (!name) refuse(`The name ${names[0]} is taken.`);
  declared.push({ scope, name });
  return name;
}

/** Gives a value a name above its statement. Undefined where it might not be there to compute. */
export function declareAbove(
  stepping: Stepping,
  at: Node,
  names: string[],
  value: string,
  why = '',
): string | undefined {
  const statement = statementOf(at);
  const guards = conditionsAround(at).filter((condition) => statement.contains(condition) && !condition.contains(at));
  const isGuarded =
    guards.some(({ text }) => !/^\(?(len\(|[\w.]+\.length)/.test(text)) || statement.text.includes('?.');
  if (isGuarded || at.closest('comprehension') || statement.parent?.type === 'class_body') return undefined;
  const name = claimName(stepping, at, names);
  const lines = [...(why ? [comment(at, why)] : []), writerOf(at.file).declaration(name, value)];
  return attempt(() => addLines(stepping, at, lines)) instanceof Refusal ? undefined : name;
}

/** Right above a statement, so that a comment that is there already still comes first. */
export function addLines({ plan }: Stepping, at: Node, lines: string[]): void {
  plan.addBefore(at, lines.join('\n'), { isAfterComments: true });
}

/** The value of a number, of a sum or product, or of the constant or default that a name stands for. */
export function numberOf(wrapped: Node): number | undefined {
  const node = unwrap(wrapped);
  if (/^-?\d[\d_]*$/.test(node.text)) return Number(node.text.replaceAll('_', ''));
  if (node.kind === 'name' || node.kind === 'member') {
    const sources = sourcesOf(node).filter(({ kind }) => kind !== 'name' && kind !== 'member');
    const literal = sources.find(({ text }) => /^\d[\d_]*$/.test(text));
    return literal && numberOf(literal);
  }
  const [left, right] = node.children.map(numberOf);
  if (node.kind !== 'binary' || left === undefined || right === undefined) return undefined;
  return { '+': left + right, '-': left - right, '*': left * right }[node.operator ?? ''];
}

/** A size that the code does not show is taken to be even. */
function isOdd(wrapped: Node): boolean {
  const node = unwrap(wrapped);
  const [left, right] = node.children;
  if (node.kind === 'binary' && left && right) {
    if (node.operator === '*') return isOdd(left) && isOdd(right);
    if (node.operator === '+' || node.operator === '-') return isOdd(left) !== isOdd(right);
  }
  return Math.abs(numberOf(node) ?? 0) % 2 === 1;
}
