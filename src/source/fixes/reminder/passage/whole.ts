// The passages that take a whole expression, or whole statements, out of the prompt.
import { pointerTo, REMINDER_END, reminderStart } from '../../../../core/base/prose';
import { refuse } from '../../../edit/refusal';
import { keyOfShorthand, replacement, type CodeChange } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { isBlock } from '../../../syntax/layout';
import { constantOf } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { statementBefore, withoutItems } from '../../../edit/statements';
import { charactersOf, isString, textPartsOf, textOf } from './characters';
import { LIST_CANNOT_MOVE, reminderNameOf, type Fragment } from './fragment';
import { isField } from './lines';
import { nameInLabel } from './names';
import { itemAround } from './outwards';
import { joinLines, type CodeSection, type Passage, type PassageCut, type TextPart, type Value } from './passage';
import { additionCode, additionOf, headingBefore, statementsWithHeading, withHeading, type Addition } from './sections';

/** What goes from the code that builds the prompt. */
type Removal = Pick<PassageCut, 'removed' | 'changes'>;

/** The statement that adds the fragment to the prompt goes, with one that adds its heading. */
export function statementPassage(fragment: Fragment, addition: Addition, isClock: boolean): Passage | undefined {
  const block = addition.statement.parent;
  if (!block || !isBlock(block) || block.children.length === 1) return undefined;
  const statements = statementsWithHeading(addition.statement, addition.container, isOneField(fragment));
  const texts = statements.map((statement) => additionOf(statement)?.values[0] ?? statement);
  const removal = { removed: statements, changes: [] };
  return removedPassage({ ...fragment, isList: addition.addsMany }, texts, removal, isClock);
}

/** The item of a list or the argument that holds the fragment goes, with one that is its heading. */
export function itemPassage(fragment: Fragment, isClock: boolean): Passage | undefined {
  const item = itemAround(fragment.node);
  if (!item || item.parent?.children.length === 1) return undefined;
  const items = withHeading(item, (sibling) => sibling, isOneField(fragment));
  const texts = items.map((each) => (each === item ? fragment.node : each));
  const removal = { removed: [], changes: withoutItems(items) };
  return removedPassage({ ...fragment, isList: item.kind === 'spread' }, texts, removal, isClock);
}

/** The `if` or the loop that writes a section goes. */
export function sectionPassage(fragment: Fragment, section: CodeSection, isClock: boolean): Passage {
  const control = controlOf(section, fragment);
  const name = nameOfSection(section, fragment, isClock);
  const changes: CodeChange[] = [];
  // A heading that stays would be left empty, so a pointer goes under it.
  const leavesPointer = headingBefore(section) !== undefined;
  if (leavesPointer) {
    const pointer = section.isList ? pointerTo(name) : `${pointerTo(name)}\n`;
    changes.push(statementBefore(section.statements[0] ?? control, additionCode(section, pointer)));
  }
  const parts = [reminderStart(name), { node: section.container, isSection: true }, REMINDER_END];
  const cut = { movedNode: control, parts, section, removed: section.statements, changes, leavesPointer };
  return { name, isClock, origin: fragment.node, cut, helperMarks: [{ kind: 'section', name, section }] };
}

/** After its heading, or else after the list that it runs over or the condition that it tests. */
export function nameOfSection(section: CodeSection, fragment: Fragment, isClock: boolean): string {
  const control = controlOf(section, fragment);
  const node = control.child('right') ?? control.child('condition') ?? control;
  return reminderNameOf({ node, name: fragment.name ?? nameInLabel(headingBefore(section) ?? '') }, isClock);
}

/** A pointer takes the place of the fragment, since the code around it needs some text there. */
export function pointerPassage(fragment: Fragment, isClock: boolean): Passage {
  const { node } = fragment;
  if (fragment.isList) refuse(LIST_CANNOT_MOVE);
  const name = reminderNameOf(fragment, isClock);
  const cut = cutWithPointer(fragment, name);
  return { name, isClock, origin: node, cut, helperMarks: [{ kind: 'value', name, value: fragment }] };
}

/** Writes the pointer as a string in the place of an expression. */
export function cutWithPointer(value: Value, name: string, replaced = value.node): PassageCut {
  const pointer = keyOfShorthand(replaced) + writerOf(replaced.file).string(pointerTo(name));
  const parts = [reminderStart(name), value, REMINDER_END];
  return { movedNode: value.node, parts, removed: [], changes: [replacement(replaced, pointer)], leavesPointer: true };
}

/** `texts` are the fragment's own expression, and those of its heading and closing tag. */
function removedPassage(fragment: Fragment, texts: Node[], removal: Removal, isClock: boolean): Passage | undefined {
  const heading = texts.length > 1 ? texts[0] : undefined;
  // A bare value that is always there may be explained by the text around it, which would lose its meaning.
  if (!heading && !fragment.hasOwnLabel && !fragment.comesAndGoes) return undefined;
  const headingName = heading && nameInLabel(constantOf(heading) ?? '');
  const name = reminderNameOf({ node: fragment.node, name: headingName ?? fragment.name }, isClock);
  const lines = texts.map((node): TextPart[] => (isString(node) ? textPartsOf(charactersOf(node)) : [fragment]));
  // Text that may be empty on some turns needs a name in its tag, unless a label of its own is always there.
  const hasLabel = heading !== undefined || (isString(fragment.node) && fragment.hasOwnLabel);
  const start = fragment.comesAndGoes && !hasLabel ? reminderStart(name) : reminderStart();
  const parts = [start, ...joinLines(lines), REMINDER_END];
  const cut = { movedNode: fragment.node, parts, ...removal, leavesPointer: false };
  return { name, isClock, origin: fragment.node, cut, helperMarks: [{ kind: 'value', name, value: fragment }] };
}

/** The `if` or the loop of a section, as against the statements that write its heading. */
function controlOf({ statements }: CodeSection, { node }: Fragment): Node {
  return statements.find((statement) => statement.contains(node)) ?? node;
}

function isOneField({ node }: Fragment): boolean {
  return isString(node) && isField(textOf(charactersOf(node)).trim());
}
