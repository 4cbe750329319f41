// Writes a small function for a reminder beside the prompt's builder, and the calls of it.
import type { EditPlan } from '../../../edit/plan';
import { refuse } from '../../../edit/refusal';
import { bindingOf, type Binding } from '../../../semantic/scopes';
import { insertion } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { dialectOf, type Snippet } from '../../../syntax/languages/dialect';
import { indentOf, startWithComments, statementOf } from '../../../syntax/layout';
import { bodyAround, classOf, isSelf } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { linesFor, reindented } from '../../../edit/statements';
import type { PassageCut } from '../passage/passage';
import { CrossFileNames, exportKeyword } from './exports';
import { withoutSpareNames } from './dependencies';
import { Destination } from './scope';
import { reminderText, sectionCode, sectionLines, variableName } from './text';

/** The code that leaves the prompt's builder, with what it needs. */
export interface MovedCode {
  /** What the reminder holds, such as `memory`. */
  name: string;
  cut: PassageCut;
  /** The reminder's values, or the statements of its section. */
  code: Node[];
  /** The statements of the builder that compute what the code reads. */
  dependencies: Node[];
  /** All that the code and the dependencies read. */
  names: Node[];
  /** Those of the builder's parameters that are among the names. */
  parameters: Binding[];
}

export interface ReminderFunction {
  name: string;
  isAsync: boolean;
  /** For a method: a mention of `this` or `self` in its code. */
  self: Node | undefined;
  moved: MovedCode;
}

/** `places` are where it will be called. */
export function defineFunction(plan: EditPlan, moved: MovedCode, places: Node[]): ReminderFunction {
  const home = bodyAround(moved.cut.movedNode);
  const { file } = home;
  const self = moved.names.find(isSelf);
  const neighbour = neighbourFor(moved, self);
  const isTopLevel = neighbour.parent === file.root;
  if (!self && !isTopLevel && places.some((place) => !neighbour.parent?.contains(place))) {
    refuse('The text is made from variables that are not known where the message is made.');
  }

  const name = variableName(`${moved.name}-reminder`, file, [home, ...places]);
  const isAsync = [...moved.code, ...moved.dependencies].some(({ text }) => /\bawait\b/.test(text));
  const [open, close] = dialectOf(file).functionLines({
    name,
    parameters: moved.parameters.map(declarationOf),
    isAsync,
    isMethod: self !== undefined,
    isTyped: home.child('return_type') !== undefined,
  });
  const isImported = !self && places.some((place) => place.file !== file);
  const { indent, gap } = writerOf(file);
  const outer = indentOf(neighbour);
  const lines = [outer + (isImported ? exportKeyword(file) : '') + open, ...bodyLines(moved, outer + indent)];
  if (close) lines.push(outer + close);
  plan.add(insertion(file, startWithComments(neighbour), lines.join('\n') + (isTopLevel ? gap : '\n\n')));
  return { name, isAsync, self, moved };
}

export function callAt(destination: Destination, fn: ReminderFunction, crossFileNames: CrossFileNames): Snippet {
  const { name, isAsync, self, moved } = fn;
  if (isAsync) destination.checkCanAwait();
  const callee = self
    ? `${destination.spell(self)}.${name}`
    : crossFileNames.spell(name, moved.cut.movedNode.file, destination.at.file);
  const args = moved.parameters.map((parameter) => {
    const read = moved.names.find((each) => bindingOf(each) === parameter);
    return read ? destination.spell(read) : parameter.name;
  });
  return { code: `${isAsync ? 'await ' : ''}${callee}(${args.join(', ')})` };
}

function bodyLines({ cut, code, dependencies }: MovedCode, indent: string): string[] {
  const { section, parts, movedNode } = cut;
  const dialect = dialectOf(movedNode.file);
  const all = [...code, ...dependencies];
  const isUnread = ({ references }: Binding): boolean =>
    !references.some((use) => all.some((node) => node.contains(use)));
  const lines = dependencies.map((dependency) => linesFor(dependency, withoutSpareNames(dependency, isUnread), indent));
  const variable = section?.container.kind === 'name' ? section.container.text : 'parts';
  if (section) lines.push(...sectionLines(section, variable, indent));
  const text = reminderText(
    parts,
    movedNode.file,
    (node) => reindented(node, indent),
    section && sectionCode(section, variable),
  );
  return [...lines, indent + dialect.statement(`return ${dialect.text(text)}`)];
}

/** The statement or method that the new function is written above: the outermost from which it sees what it needs. */
function neighbourFor({ cut: { movedNode }, names }: MovedCode, self: Node | undefined): Node {
  const home = bodyAround(movedNode);
  const scopes = names.flatMap((name) => bindingOf(name)?.scope ?? []);
  const closures = scopes.filter((scope) => scope !== movedNode.file.root && !home.contains(scope));
  if (self) {
    const method = movedNode.closest((node) => node.kind === 'function' && classOf(node) !== undefined);
    const isOnInstance = self.text !== 'cls' && !method?.text.startsWith('static');
    if (!method || !isOnInstance || closures.length) refuse('The text cannot be built in a method of its own.');
    return statementOf(method);
  }
  let statement = statementOf(home.parent ? home : movedNode);
  while (!closures.length && statement.parent?.parent) statement = statementOf(statement.parent);
  return statement;
}

/** A parameter as the new function declares it. */
function declarationOf({ name, definitions: [definition] }: Binding): string {
  const type = definition?.type?.text.replace(/^:\s*/, '');
  if (!definition || !type) return definition?.value && !definition.path.length ? definition.node.text : name;
  const isOptional = definition.node.type === 'optional_parameter';
  const members = definition.path.map((key) => `[${writerOf(definition.node.file).string(key)}]`).join('');
  return `${name}: ${type}${members}${isOptional ? ' | undefined' : ''}`;
}
