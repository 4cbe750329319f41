// Finds the text that leaves the prompt with a value. It grows outwards from the value for as long as the code around
// holds nothing else: a line, its condition or loop, the variable or function that gives it.
import { pointerTo, REMINDER_END, reminderStart } from '../../../../core/base/prose';
import type { TextChange } from '../../../../core/model/evidence';
import { refuse } from '../../../edit/refusal';
import { isNothing, sourcesOf } from '../../../flow/values';
import { promptsWith } from '../../../prompt/routes';
import { bindingOf } from '../../../semantic/scopes';
import { symbolsOf } from '../../../semantic/symbols';
import { keyOfShorthand, replacement } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { iterablesAround } from '../../../syntax/control';
import { isBlock } from '../../../syntax/layout';
import { callAround, callOn, entryOf, joinOf, returnsOf, targetOf, wrapped } from '../../../syntax/shapes';
import { constantOf } from '../../../syntax/strings';
import type { Node } from '../../../syntax/tree';
import { statementBefore, withoutItems } from '../../../edit/statements';
import { charactersOf, isString, partsOf, rewrite, stringAround, textOf, type Character } from './characters';
import { isField, select, withLineBreaks, type Selection } from './lines';
import {
  type PassageCut,
  type PassageMark,
  type TextPart,
  type Passage,
  type CodeSection,
  type Value,
} from './passage';
import {
  additionAround,
  additionCode,
  additionOf,
  headingBefore,
  sectionAround,
  soleReadOfContainer,
  statementsWithHeading,
  withHeading,
} from './sections';
import { belongsToClock, dependsOnValue, isConstant, isSmall, nameFor, nameInLabel } from './values';

/** The blamed value, and what is known of it. */
export interface ChangingValue {
  value: Node;
  isClock: boolean;
  change: TextChange | undefined;
}

/** An expression that holds the value, and little else. */
interface Unit extends Value {
  /** It has a label or heading of its own. */
  hasWords: boolean;
  /** It can come and go, or is a list of any length. */
  varies: boolean;
  name?: string;
}

export function passageInCode(subject: ChangingValue): Passage {
  const { value } = subject;
  const isList = wrapped(value).parent?.kind === 'spread' || additionAround(wrapped(value))?.addsMany === true;
  const start: Unit = { node: value, hasWords: false, varies: isList, isList };
  const passage = stringAround(value) ? inString(start, subject) : grow(start, subject);
  return passage ?? inPlace(start, subject);
}

/** The unit is a hole of a string. */
function inString(unit: Unit, subject: ChangingValue): Passage | undefined {
  const string = stringAround(unit.node) ?? refuse('The value is in no string.');
  const characters = charactersOf(string);
  const selection = select({ characters, value: unit.node, change: subject.change, hasWords: unit.hasWords });
  const [lines] = selection.lines;
  const rest = lines && textOf([...characters.slice(0, lines.from), ...characters.slice(lines.to)]);
  const hasWords = unit.hasWords || /\p{L}/u.test(textOf(characters));
  const varies = (isRepeated(string) || dependsOnValue(string, subject.value)) && isSmall(string, subject.value);
  const isWhole = rest?.trim() === '' || (!hasWords && isSmall(string, subject.value));
  const inLines = (): Passage => linesPassage(unit, string, characters, selection, subject);
  if (!isWhole && !varies) return inLines();

  const outer: Unit = { node: string, hasWords, varies: unit.varies || varies, name: unit.name };
  const grown = grow(outer, { ...subject, isClock: isAllClock(characters, subject) });
  // The helper leaves a label where it is, unless the label comes and goes with its value.
  if (grown) return outer.varies ? grown : { ...grown, marks: inLines().marks };
  if (isRepeated(string)) refuse('The lines of this list are written where Cacheblame cannot move them.');
  const values = selection.changing.map((from) => ({ from, to: from + 1 }));
  return linesPassage(unit, string, characters, { ...selection, lines: [], values }, subject);
}

/** Undefined where the code around cannot do without the unit. */
function grow(unit: Unit, subject: ChangingValue): Passage | undefined {
  const node = wrapped(unit.node);
  const wider = widerExpression({ ...unit, node }, subject);
  if (wider) return grow(wider, subject);
  if (!unit.isList && stringAround(node)) return inString({ ...unit, node }, subject);
  if (additionAround(node)) return asAddition({ ...unit, node }, subject);
  if (itemAround(node)) return asItem({ ...unit, node }, subject);
  const use = soleUseOfVariable(node, subject) ?? soleCallOfFunction(node, subject);
  if (!use) return undefined;
  const mayBeAbsent = !unit.isList && sourcesOf(use).some(isAbsent);
  const name = unit.name ?? (subject.isClock ? undefined : nameFor(use, '').replace(/^context$/, '') || undefined);
  const further: Unit = { ...unit, node: use, mayBeAbsent, name };
  return grow(further, subject) ?? (unit.varies && !unit.isList ? inPlace(further, subject) : undefined);
}

/** A choice, a `map`, a `join` or a `trim` around the unit. */
function widerExpression(unit: Unit, { value }: ChangingValue): Unit | undefined {
  const { node } = unit;
  const { parent } = node;
  const list = listOfEach(node);
  if (list) return { ...unit, node: list, isList: true, varies: true };
  const join = joinOf(node);
  if (join) return { ...unit, node: join.node, isList: false };
  const method = callOn(node);
  if (method && /^(trim\w*|[lr]?strip|filter|slice|sort)$/.test(method.name)) return { ...unit, node: method.node };
  const around = callAround(node);
  if (around && /^(dedent|cleandoc|sorted)$/.test(around.name)) return { ...unit, node: around.node };
  const isChoice = parent?.kind === 'ternary' || /^(&&|\|\||\?\?|and|or)$/.test(parent?.operator ?? '');
  if (!parent || !isChoice || !isSmall(parent, value)) return undefined;
  const mayBeAbsent = /^(&&|and)$/.test(parent.operator ?? '') || parent.children.some(isAbsent);
  return { ...unit, node: parent, varies: true, mayBeAbsent: mayBeAbsent && !unit.isList };
}

function isAbsent(node: Node): boolean {
  return isNothing(node) && node.kind !== 'string';
}

/** The comprehension or `map` that makes each of its items with this expression. */
function listOfEach(node: Node): Node | undefined {
  if (node.parent?.kind === 'comprehension' && node.field === 'body') return node.parent;
  const callback = node.closest('function');
  const call = callback && returnsOf(callback).includes(node) ? callAround(callback) : undefined;
  return call?.name === 'map' ? call.node : undefined;
}

/** Whether a string is made once for each item of a list. */
function isRepeated(string: Node): boolean {
  const outer = string.closest(({ kind }) => kind === 'function' || kind === 'comprehension');
  if (outer && (outer.kind === 'comprehension' || callAround(outer)?.name === 'map')) return true;
  const addition = additionOf(string.closest(({ type }) => type === 'expression_statement'));
  const declaration = addition && symbolsOf(string).definitions(addition.container)[0]?.node;
  return declaration !== undefined && iterablesAround(string).some(({ loop }) => !loop.contains(declaration));
}

function soleUseOfVariable(node: Node, { value }: ChangingValue): Node | undefined {
  const target = node.parent?.kind === 'assignment' && !node.parent.operator ? targetOf(node.parent) : undefined;
  const binding = target?.kind === 'name' ? bindingOf(target) : undefined;
  const isSmallThroughout = binding?.definitions.every(
    (each) => each.kind === 'value' && (!each.value || isSmall(each.node, value)),
  );
  const [use, another] = binding?.references ?? [];
  return isSmallThroughout && !another ? use : undefined;
}

function soleCallOfFunction(node: Node, { value }: ChangingValue): Node | undefined {
  const fn = node.closest('function');
  if (!fn || !returnsOf(fn).includes(node) || !isSmall(fn, value)) return undefined;
  const calls = symbolsOf(fn)
    .callSites(fn)
    .map((call) => call.node);
  const [call, another] = calls.length > 1 ? calls.filter((each) => promptsWith(each).length > 0) : calls;
  return another ? undefined : call;
}

function asAddition(unit: Unit, subject: ChangingValue): Passage | undefined {
  const addition = additionAround(unit.node);
  if (!addition) return undefined;
  const section = sectionAround(addition, subject.value);
  if (section) return sectionPassage(section, unit, subject);
  if (addition.values.length > 1) return asItem(unit, subject);
  const block = addition.statement.parent;
  if (!block || !isBlock(block) || block.children.length === 1) return undefined;
  const statements = statementsWithHeading(addition.statement, addition.container, isOneField(unit));
  const texts = statements.map((statement) => additionOf(statement)?.values[0] ?? statement);
  return wholePassage({ ...unit, isList: addition.addsMany }, texts, { removed: statements, changes: [] }, subject);
}

/** The item of a list that holds an expression: itself, its spread, or a block of text with no cache marker. */
function itemAround(node: Node): Node | undefined {
  const { parent } = node;
  const isBlockText = parent?.kind === 'pair' && entryOf(parent)?.key === 'text';
  const block = isBlockText && parent.parent?.children.length === 2 ? parent.parent : undefined;
  const item = block ?? (parent?.kind === 'spread' ? parent : node);
  const isPair = item.parent?.type === 'tuple' || constantOf(item.parent?.children[0] ?? item) === 'system';
  const isInList = item.parent?.kind === 'list' && !(isPair && item.parent.children.length === 2);
  return isInList || additionAround(item) ? item : undefined;
}

function asItem(unit: Unit, subject: ChangingValue): Passage | undefined {
  const item = itemAround(unit.node);
  if (!item || item.parent?.children.length === 1) return undefined;
  const items = withHeading(item, (sibling) => sibling, isOneField(unit));
  const texts = items.map((each) => (each === item ? unit.node : each));
  const changes = withoutItems(items);
  return wholePassage({ ...unit, isList: item.kind === 'spread' }, texts, { removed: [], changes }, subject);
}

function isOneField({ node }: Unit): boolean {
  return isString(node) && isField(textOf(charactersOf(node)).trim());
}

/** The unit leaves whole. `texts` are its own expression and those of its heading. */
function wholePassage(
  unit: Unit,
  texts: Node[],
  removal: Pick<PassageCut, 'removed' | 'changes'>,
  subject: ChangingValue,
): Passage | undefined {
  if (texts.length === 1 && !unit.hasWords && !unit.varies) return undefined;
  const heading = texts.length > 1 && texts[0] ? nameInLabel(constantOf(texts[0]) ?? '') : undefined;
  const name = nameOfUnit({ ...unit, name: heading ?? unit.name }, subject);
  const lines = texts.map((node): TextPart[] => (isString(node) ? partsOf(charactersOf(node)) : [unit]));
  const body = lines.flatMap((line, index) => (index ? ['\n', ...line] : line));
  const isLabelled = !unit.varies || (isString(unit.node) && unit.hasWords) || texts.length > 1;
  const parts = [reminderStart(isLabelled ? undefined : name), ...body, REMINDER_END];
  const cut = { anchor: unit.node, parts, ...removal, leavesPointer: false };
  return { name, isClock: subject.isClock, origin: unit.node, cut, marks: [{ kind: 'value', name, value: unit }] };
}

function sectionPassage(section: CodeSection, unit: Unit, subject: ChangingValue): Passage | undefined {
  const { statements, container } = section;
  const control = statements.find((statement) => statement.contains(unit.node)) ?? unit.node;
  const heading = headingBefore(section);
  const subjectOfControl = control.child('right') ?? control.child('condition') ?? control;
  const name = nameOfUnit({ node: subjectOfControl, name: unit.name ?? nameInLabel(heading ?? '') }, subject);
  const read = soleReadOfContainer(section);
  const grown = read && grow({ node: read, isList: section.isList, hasWords: true, varies: true, name }, subject);
  if (grown) return grown;

  const parts = [reminderStart(name), { node: container, isSection: true }, REMINDER_END];
  // A heading that stays would be left empty.
  const pointer = heading && additionCode(section, pointerTo(name) + (section.isList ? '' : '\n'));
  const changes = pointer ? [statementBefore(statements[0] ?? control, pointer)] : [];
  const cut = { anchor: control, parts, section, removed: statements, changes, leavesPointer: !!pointer };
  return { name, isClock: subject.isClock, origin: unit.node, cut, marks: [{ kind: 'section', name, section }] };
}

/** A pointer takes the place of the expression. */
function inPlace(unit: Unit, subject: ChangingValue): Passage {
  const { node } = unit;
  if (unit.isList) refuse('The lines of this list are written where Cacheblame cannot move them.');
  const name = nameOfUnit(unit, subject);
  const key = keyOfShorthand(node);
  const changes = [replacement(node, key + writerOf(node.file).string(pointerTo(name)))];
  const cut = {
    anchor: node,
    parts: [reminderStart(name), unit, REMINDER_END],
    removed: [],
    changes,
    leavesPointer: true,
  };
  return { name, isClock: subject.isClock, origin: node, cut, marks: [{ kind: 'value', name, value: unit }] };
}

/** Some lines or values leave a string, and the rest of it stays. */
function linesPassage(
  unit: Unit,
  string: Node,
  characters: Character[],
  { lines, values, changing, companions }: Selection,
  subject: ChangingValue,
): Passage {
  const isMoved = (index: number): boolean => [...lines, ...values].some(({ from, to }) => from <= index && index < to);
  const names = new Map<number, string>();
  const marks: PassageMark[] = [];
  for (const [index, { value }] of characters.entries()) {
    if (!value || !isMoved(index) || (!changing.includes(index) && isConstant(value.node))) continue;
    const isOwn = value.node.contains(unit.node);
    const isClock = isOwn ? subject.isClock : belongsToClock(value.node);
    const label = nameInLabel(textOf(characters.slice(0, index)));
    const named = { node: value.node, name: label ?? (isOwn ? unit.name : undefined) };
    const name = numbered(nameOfUnit(named, { ...subject, isClock }), [...names.values()]);
    names.set(index, name);
    if (!companions.includes(index)) marks.push({ kind: 'value', name, value });
  }

  const reminders = [
    ...lines.map(({ from, to }) => {
      const parts = partsOf(characters.slice(from, to));
      return [reminderStart(parts.length === 1 ? names.get(from) : undefined), ...parts, REMINDER_END];
    }),
    ...values.map(({ from, to }) => [
      reminderStart(names.get(from)),
      ...partsOf(characters.slice(from, to)),
      REMINDER_END,
    ]),
  ];
  const changes = rewrite(string, characters, [
    ...lines.map((stretch) => ({ ...withLineBreaks(characters, stretch), text: '' })),
    ...values.map((stretch) => ({ ...stretch, text: pointerTo(names.get(stretch.from) ?? '') })),
  ]);
  const parts = reminders.flatMap((reminder, index) => (index ? ['\n', ...reminder] : reminder));
  const isClock = isAllClock(
    characters.filter((_, index) => isMoved(index)),
    subject,
  );
  const name = isClock ? 'time' : (marks.map((mark) => mark.name).find((each) => !/^time\b/.test(each)) ?? 'context');
  const cut = { anchor: unit.node, parts, removed: [], changes, leavesPointer: values.length > 0 };
  return { name, isClock, origin: unit.node, cut, marks };
}

function isAllClock(characters: Character[], { isClock, value: blamed }: ChangingValue): boolean {
  const isOfClock = (node: Node): boolean => node.contains(blamed) || belongsToClock(node) || isConstant(node);
  return isClock && characters.every(({ value }) => !value || isOfClock(value.node));
}

function nameOfUnit({ node, name }: Pick<Unit, 'node' | 'name'>, { isClock }: ChangingValue): string {
  if (isClock) return 'time';
  const values = isString(node) ? charactersOf(node).flatMap(({ value }) => value?.node ?? []) : [];
  return name ?? nameFor(values.find((value) => !belongsToClock(value)) ?? node);
}

function numbered(name: string, taken: string[]): string {
  let candidate = name;
  for (let number = 2; taken.includes(candidate); number++) candidate = `${name}-${number}`;
  return candidate;
}
