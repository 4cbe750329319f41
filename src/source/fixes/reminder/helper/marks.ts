// Marks the changing text of a prompt for the helper: with a call of `reminder`, or in a template with its tags.
import { REMINDER_END, reminderStart } from '../../../../core/base/prose';
import type { EditPlan } from '../../../edit/plan';
import { refuse } from '../../../edit/refusal';
import { textsIn } from '../../../prompt/template-files';
import { insertion, keyOfShorthand, replacement, type CodeRange } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { endOfLine, indentOf, lineStart } from '../../../syntax/layout';
import type { Node, SourceFile } from '../../../syntax/tree';
import { statementBefore } from '../../../edit/statements';
import { valueCode } from '../move/text';
import { type HelperMark, type CodeSection, type Value } from '../passage/passage';
import { additionCode } from '../passage/sections';
import type { HelperFiles } from './helper-files';

export function addMarks(plan: EditPlan, marks: HelperMark[], files: HelperFiles): void {
  for (const mark of marks) {
    if (mark.kind === 'text') markText(plan, mark.range, mark.name);
    else if (mark.kind === 'section') markSection(plan, mark.section, mark.name);
    else markValue(plan, mark.value, mark.name, files);
  }
}

function markValue(plan: EditPlan, value: Value, name: string, files: HelperFiles): void {
  const { node } = value;
  const { file } = node;
  const hole = node.parent?.type === 'interpolation' ? node.parent : undefined;
  if (hole && value.format) return markText(plan, hole, name);
  const key = keyOfShorthand(node);
  const quote = quoteWithin(hole?.parent, file);
  const call = `reminder(${quote}${name}${quote}, ${valueCode(value, node.text, file).code})`;
  if (node.parent?.kind === 'spread') plan.add(replacement(node.parent, call));
  else plan.add(replacement(node, key + (value.isList ? asList(call, node) : call)));
  files.use(file, ['reminder']);
}

/** Before Python 3.12, code in an f-string cannot hold that string's quote, unless it has three of them. */
function quoteWithin(fString: Node | undefined, file: SourceFile): string {
  const usual = writerOf(file).string('').charAt(0);
  const isTaken = fString?.text.endsWith(usual) && !/("""|''')$/.test(fString.text);
  if (!isTaken) return usual;
  return usual === '"' ? "'" : '"';
}

/** A generator that is a call's only argument stands for the call's parentheses too. */
function asList(item: string, replaced: Node): string {
  return replaced.field === 'arguments' ? `([${item}])` : `[${item}]`;
}

function markSection(plan: EditPlan, section: CodeSection, name: string): void {
  const [first] = section.statements;
  const last = section.statements.at(-1);
  const end = last && endOfLine(last);
  if (!first || !last || end === undefined) refuse('The code here has no room for another statement.');
  plan.add(statementBefore(first, additionCode(section, reminderStart(name))));
  plan.add(insertion(last.file, end, `\n${indentOf(last)}${additionCode(section, REMINDER_END)}`));
}

function markText(plan: EditPlan, range: CodeRange, name: string): void {
  const { file, start, end } = range;
  const opening = isInDoubleQuotes(range) ? reminderStart(name).replaceAll('"', '\\"') : reminderStart(name);
  // A template drops the line of a block's tag only while nothing else is on it.
  const indent = file.text.slice(lineStart(file, start), start);
  const gap = !indent.trim() && file.text.slice(start, end).includes('\n') ? `\n${indent}` : '';
  plan.add(insertion(file, start, opening + gap), insertion(file, end, gap + REMINDER_END));
}

function isInDoubleQuotes({ file, start, end }: CodeRange): boolean {
  if (!file.grammar) return textsIn(file).some((text) => text.start <= start && end <= text.end && text.hasEscapes);
  const node = file.root.at(start, end);
  const literal = node.kind === 'string' ? node : node.closest('string');
  return literal !== undefined && literal.text.endsWith('"') && !literal.text.endsWith('"""');
}
