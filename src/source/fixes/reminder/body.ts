// The statements of the function that makes a reminder.
import type { Node } from '../../syntax/node';
import { unwrap } from '../../syntax/shapes';
import { HOLE } from '../../syntax/strings';
import { extentOf } from '../../edit/statements';
import {
  choice,
  declaration,
  fitsTemplate,
  onlyIf,
  operand,
  quoted,
  reindented,
  template,
  type Style,
} from '../../edit/style';
import type { Guard } from './carry';
import { valueName } from './parameters';
import { freeNames } from './reach';
import type { Subject } from './subject';

export interface Body {
  subject: Subject;
  guards: Guard[];
  statements: Node[];
  style: Style;
  /** The code for a value or a condition inside the function. */
  codeOf: (node: Node) => string;
  /** A name for a new local. */
  local: (wish: string) => string;
  /** For a reminder that is only sent when it has changed: the code that tells whether it is already there. */
  isLatest?: ((opening: string, reminder: string) => string) | undefined;
}

const MAX_INLINE = 40;

/** The fixed pieces of a reminder, which its values go between. */
export function piecesOf(text: string): string[] {
  return `<system-reminder>\n${text}\n</system-reminder>`.split(HOLE);
}

export function filledIn(pieces: string[], values: string[], style: Style): string {
  return template(
    pieces.flatMap((piece, index) => (index ? [values[index - 1]!, piece] : [piece])),
    style,
  );
}

export function linesOf(body: Body): string[] {
  const { subject, style, isLatest } = body;
  const { python, indent, end } = style;
  const empty = quoted('', style);
  const emptiness = isLatest && emptinessGuard(body);
  const lines = preparation(body, emptiness);
  const values = subject.values.map(({ node, format, listing, isOptional }) => {
    const code = listing ? listing.join(body.codeOf(node)) : body.codeOf(node);
    const guarded = emptiness ? choice(testOf(body, emptiness, true), code, empty, style) : code;
    if (isOptional) return optional(body, guarded + format, lines);
    if (fitsTemplate(code, style) && (code.length <= MAX_INLINE || emptiness)) return code + format;
    const name = body.local(valueName(subject, style));
    lines.push(declaration(name, python && code.includes('\n') ? `(${guarded})` : guarded, style));
    return name + format;
  });
  const pieces = piecesOf(subject.text);
  const text = filledIn(pieces, values, style);
  if (!isLatest) return [...lines, `return ${text}${end}`];

  const reminder = body.local('reminder');
  const none = quoted(`${pieces[0]!}(none)${pieces.length === 2 ? pieces[1]! : '\n</system-reminder>'}`, style);
  const test = emptiness && testOf(body, emptiness, true);
  if (!test) lines.push(declaration(reminder, text, style));
  else if (python)
    lines.push(`if ${test}:`, `${indent}${reminder} = ${text}`, 'else:', `${indent}${reminder} = ${none}`);
  else lines.push(`const ${reminder} = ${test}`, `${indent}? ${text}`, `${indent}: ${none}${end}`);
  return [...lines, `return ${choice(isLatest(quoted(pieces[0]!, style), reminder), empty, reminder, style)}${end}`];
}

/** Adds the lines for a section that may be left out, and gives its name. That it has gone is news where it is a state. */
function optional({ subject, style, local, isLatest }: Body, code: string, lines: string[]): string {
  const { python } = style;
  const name = local(valueName(subject, style));
  const grouped = python && code.includes('\n') ? `(${code})` : code;
  if (isLatest || subject.values.length > 1) {
    const none = quoted(isLatest ? '(none)' : '', style);
    const first = /\s(\?\??|&&|if|and)\s/.test(code) ? `(${code})` : grouped;
    lines.push(declaration(name, `${first} ${python ? 'or' : '||'} ${none}`, style));
    return name;
  }
  lines.push(declaration(name, grouped, style), ...exitIf((python ? 'not ' : '!') + name, style));
  return name;
}

/** A test for whether the value is empty. That is news too, or the model would go on believing the last one. */
function emptinessGuard({ subject, guards, statements }: Body): Guard | undefined {
  const last = guards.at(-1);
  if (!last || statements.some(({ start }) => start > last.condition.start)) return undefined;
  const names = new Set(subject.values.flatMap(({ node }) => freeNames(node).map(({ text }) => text)));
  return freeNames(last.condition).some(({ text }) => names.has(text)) ? last : undefined;
}

/** The carried statements and the early returns, in their old order. */
function preparation(body: Body, emptiness: Guard | undefined): string[] {
  const { style } = body;
  const carried = body.statements.map((statement) => ({
    start: statement.start,
    lines: [...commentsAbove(statement), reindented(statement, style.indent).replace(/^export /, '')],
  }));
  const exits = body.guards
    .filter((guard) => guard !== emptiness)
    .map((guard) => ({ start: guard.condition.start, lines: exitIf(testOf(body, guard, false), style) }));
  return [...carried, ...exits].sort((a, b) => a.start - b.start).flatMap(({ lines }) => lines);
}

/** The code that is true when a guard lets the value through, or when it does not. */
function testOf({ codeOf, style }: Body, { condition, holds }: Guard, passes: boolean): string {
  const code = codeOf(unwrap(condition));
  if (holds === passes) return style.python && code.includes('\n') ? `(${code})` : code;
  if (/^(!|not )[\w.]+$/.test(code)) return code.replace(/^(!|not )/, '');
  return (style.python ? 'not ' : '!') + operand(unwrap(condition), code);
}

function exitIf(test: string, style: Style): string[] {
  return onlyIf(test, `return ${quoted('', style)}${style.end}`, style);
}

function commentsAbove(statement: Node): string[] {
  const { file, start } = extentOf(statement);
  return file.text
    .slice(start, statement.start)
    .split('\n')
    .flatMap((line) => line.trim() || []);
}
