// Moves the sentence with a changing value to the end of the text that holds it.
import { isHeading, sentenceEnd } from '../../../core/base/prose';
import type { EditPlan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import type { Span } from '../../site';
import { insertion, replacement } from '../../syntax/change';
import { indentOf, startsLine } from '../../syntax/layout';
import { joinOf, wrapped } from '../../syntax/shapes';
import { decode, HOLE, wholeString, type Literal } from '../../syntax/strings';
import type { Node, SourceFile } from '../../syntax/tree';
import { withoutItems } from '../../edit/statements';

/** A string literal or a template file, with the way from its text back to the source. */
interface SourceText extends Pick<Literal, 'text' | 'offsets'> {
  /** Where its last character ends in the file. */
  end: number;
}

/** A hole or a placeholder, which may open a sentence as a capital does. */
const VALUE_START = new RegExp(`${HOLE}|[{$]`, 'g');
/** The end of the text, a blank line or a heading. */
const ENDS_SECTION = /^\s*$|^\r?\n\r?\n|^\r?\n#/;
/** `{% if`, `{% for` or `{{#`. */
const OPENS_BLOCK = /\{%-? *(if|for)\b|\{\{#/g;
const CLOSES_BLOCK = /\{%-? *end(if|for)\b|\{\{\//g;

/** Returns the fixed words that the moved text starts with. */
export function moveToEnd(plan: EditPlan, file: SourceFile, hole: Span): string {
  const literal = file.grammar ? literalAround(file.root.at(hole.start, hole.end)) : undefined;
  const source = literal ? textOf(literal) : templateText(file, hole);
  const { text, offsets } = source;
  const index = offsets.findLastIndex((offset) => offset <= hole.start);
  const [from, to] = passageAround(text, index, offsets.findLastIndex((offset) => offset < hole.end) + 1);
  const label = text.slice(from, index).split(HOLE)[0]?.trimEnd() ?? '';
  const endsText = !text.slice(to).trim();
  const isInLastLiteral = !literal || endsPrompt(literal);
  if (endsText && isInLastLiteral) return label;

  const offsetOf = (at: number): number => offsets[at] ?? source.end;
  const isWholeLiteral = literal !== undefined && from === 0 && endsText;
  const list = literal && joinedListAround(literal);
  if (isWholeLiteral && wholeString(literal) !== literal) removeOperand(plan, literal);
  else if (isWholeLiteral && list) plan.add(...withoutItems([literal]));
  else {
    const [start, end] = withOneGap(text, from, to);
    plan.add(replacement({ file, start: offsetOf(start), end: offsetOf(end) }, ''));
  }

  const code = file.text.slice(offsetOf(from), offsetOf(to));
  const blankLine = !literal || literal.text.includes('\n') ? '\n\n' : '\\n\\n';
  if (isInLastLiteral) {
    plan.add(insertion(file, offsetOf(text.trimEnd().length), blankLine + code));
    return label;
  }
  // It becomes a literal of its own, with the prefix and the quotes of the one that it was in.
  const opening = file.text.slice(literal.start, offsetOf(0));
  const closing = file.text.slice(source.end, literal.end);
  if (list) plan.append(list, opening + code + closing);
  else appendTo(plan, wholeString(literal), opening + blankLine + code + closing);
  return label;
}

/** The list of lines that a literal is in, where that is joined to make the prompt. */
function joinedListAround(literal: Node): Node | undefined {
  const list = wrapped(wholeString(literal)).parent;
  return list?.kind === 'list' && joinOf(list) ? list : undefined;
}

/** Whether nothing is added after a literal, by `+` or by its list. A closing parenthesis may follow it. */
function endsPrompt(literal: Node): boolean {
  const last = joinedListAround(literal)?.children.at(-1) ?? wholeString(literal);
  return literal.end === last.all('string').findLast(({ end }) => end >= last.end - 1)?.end;
}

function literalAround(node: Node): Node {
  const string = node.kind === 'string' ? node : node.closest('string');
  if (!string) refuse('The changing value is not part of a string.');
  return string.type === 'concatenated_string' ? refuse('The changing value is not part of one string.') : string;
}

function textOf(string: Node): SourceText {
  return { ...decode(string), end: string.file.language.bodyOf(string).end };
}

function templateText({ text }: SourceFile, hole: Span): SourceText {
  const before = text.slice(0, hole.start);
  const blocks = before.match(OPENS_BLOCK)?.length ?? 0;
  const ends = before.match(CLOSES_BLOCK)?.length ?? 0;
  if (blocks !== ends || /\.(ya?ml|toml|xml)$/.test(hole.file))
    refuse('The text cannot leave its place in the template.');
  return { text, offsets: Array.from({ length: text.length }, (_, index) => index), end: text.length };
}

/** The sentence around a stretch of text, with the heading or the tags that are there for it alone. */
function passageAround(text: string, start: number, end: number): [number, number] {
  const [from, to] = sentenceAround(text, start, end);
  const lineAbove = /[^\n]+\n$/.exec(text.slice(0, from))?.[0] ?? '';
  const heading = isHeading(lineAbove) ? lineAbove : '';
  const closingTag = heading.startsWith('<') ? (/^\s*<\/[\w-]+>/.exec(text.slice(to))?.[0] ?? '') : '';
  const endsSection = closingTag !== '' || ENDS_SECTION.test(text.slice(to));
  return endsSection ? [from - heading.length, to + closingTag.length] : [from, to];
}

/** Without the white space after it. */
function sentenceAround(text: string, start: number, end: number): [number, number] {
  const prose = text.replace(VALUE_START, 'X');
  let from = 0;
  while (from < start && sentenceEnd(prose, from) <= start) from = sentenceEnd(prose, from);
  const rest = text.slice(end, sentenceEnd(prose, end));
  return [from, end + rest.trimEnd().length];
}

/** A passage with the smaller of the gaps around it, so that its neighbours stay as far apart as they were. */
function withOneGap(text: string, from: number, to: number): [number, number] {
  const before = from - text.slice(0, from).trimEnd().length;
  const after = text.slice(to).length - text.slice(to).trimStart().length;
  const endsLongerLine = text[from - 1] === ' ' && text[to] !== ' ';
  return from > 0 && (endsLongerLine || before < after) ? [from - before, to] : [from, to + after];
}

function removeOperand(plan: EditPlan, operand: Node): void {
  const { file } = operand;
  const operands = operand.parent?.children ?? [];
  const next = operands[operands.indexOf(operand) + 1];
  const previous = operands[operands.indexOf(operand) - 1];
  if (next) plan.add(replacement({ file, start: operand.start, end: next.start }, ''));
  else if (previous) plan.add(replacement({ file, start: previous.end, end: operand.end }, ''));
  else refuse('The string holds nothing else.');
}

/** Adds a string to the end of a sum of strings, or of a run of Python's adjacent ones. */
function appendTo(plan: EditPlan, whole: Node, string: string): void {
  const sum = whole.type === 'parenthesized_expression' ? (whole.children[0] ?? whole) : whole;
  const last = sum.children.at(-1) ?? sum;
  const gap = startsLine(last) ? `\n${indentOf(last)}` : ' ';
  const joint = sum.type === 'concatenated_string' ? gap : ` +${gap}`;
  plan.add(insertion(sum.file, sum.end, joint + string));
}
