// Takes a passage's code out of the prompt, and makes it usable where the reminder is added: as it is, or as a call of
// a small function that is written beside the prompt's builder.
import type { EditPlan } from '../../../edit/plan';
import { refuse } from '../../../edit/refusal';
import { bindingOf, type Binding } from '../../../semantic/scopes';
import { insertion, parenthesesFor, replacement, type CodeChange } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { dialectOf, type Snippet, type Text } from '../../../syntax/languages/dialect';
import { indentOf, startWithComments, statementOf } from '../../../syntax/layout';
import { bodyAround, classOf, isSelf } from '../../../syntax/shapes';
import type { Node, SourceFile } from '../../../syntax/tree';
import { codeOf, freeName, linesBefore, linesFor, withoutItems, withoutStatements } from '../../../edit/statements';
import { charactersOf, isString, textPartsOf } from '../passage/characters';
import {
  valuesIn,
  type PassageCut,
  type TextPart,
  type Passage,
  type CodeSection,
  type Value,
} from '../passage/passage';
import { additionOf } from '../passage/sections';
import { CrossFileNames, exportKeyword } from './exports';
import {
  checkRepeatable,
  exclusiveAmong,
  dependenciesOf,
  freeNamesIn,
  isOnlyReadIn,
  isParameter,
  withoutSpareNames,
} from './dependencies';
import { checkSameValue } from './same-value';
import { codeOfParameter, Destination } from './scope';

/** More code than this is easier to read in a function. */
const MAX_INLINE_CODE = 70;

/** What all destinations share. */
interface Move {
  plan: EditPlan;
  name: string;
  cut: PassageCut;
  /** The function that builds the prompt. */
  home: Node;
  /** The statements that leave their place. */
  removed: Set<Node>;
  crossFileNames: CrossFileNames;
}

/** Returns the reminder as each of the places can write it. They are in different functions. */
export function moveTo(plan: EditPlan, { name, cut, isClock }: Passage, places: Node[]): Text[] {
  if (!cut) refuse('A template builds this text, so no code can move with it.');
  const home = bodyAround(cut.movedNode);
  for (const at of places) checkSameValue(cut, isClock, at);
  const move: Move = { plan, name, cut, home, removed: new Set(cut.removed), crossFileNames: new CrossFileNames() };
  const isWithinHome = places.every((at) => bodyAround(at) === home);
  const dropped = new Set<Binding>();
  const destinations = places.map((at) => new Destination(at, move.crossFileNames, dropped));
  const texts = isWithinHome
    ? destinations.map((each) => withinHome(move, each))
    : outsideHome(move, destinations, dropped);
  plan.add(...cut.changes, ...withoutStatements([...move.removed]));
  move.crossFileNames.addTo(plan);
  return texts;
}

/** The reminder for a place in the function that builds the prompt, where its variables are at hand. */
function withinHome(move: Move, destination: Destination): Text {
  const { section, parts } = move.cut;
  const { at } = destination;
  const indent = indentOf(statementOf(at));
  const variable = freeName(writerOf(at.file).name(camelCase(`${move.name}-text`)), [at]);
  const text = textOf(parts, at.file, (node) => destination.codeFor(node), section && sectionCode(section, variable));
  const containers = section ? containersIn(section) : [];
  for (const statement of section?.statements ?? []) destination.changesIn(statement, 0, containers);
  hoist(move, destination);
  if (section) move.plan.add(linesBefore(at, sectionLines(section, variable, indent)));
  return text;
}

function hoist({ plan, removed }: Move, { at, hoisted }: Destination): void {
  if (!hoisted.size) return;
  const statements = [...hoisted].sort((a, b) => a.start - b.start);
  const indent = indentOf(statementOf(at));
  const lines = statements.map((statement) => linesFor(statement, [], indent));
  plan.add(linesBefore(at, lines));
  for (const statement of statements) removed.add(statement);
}

/**
 * The reminder for places in other functions. The statements that compute it go along, inlined or in a new function.
 */
function outsideHome(move: Move, destinations: Destination[], dropped: Set<Binding>): Text[] {
  const { cut, home, plan } = move;
  const containers = cut.section ? containersIn(cut.section) : [];
  const code = valuesIn(cut.parts)
    .filter(({ isSection }) => !isSection)
    .map(({ node }) => node);
  code.push(...(cut.section?.statements ?? []));
  const isOwnVariable = (name: Node): boolean => {
    const scope = bindingOf(name)?.scope;
    const isContainer = containers.some((container) => container.contains(name));
    return scope !== undefined && scope !== name.file.root && home.contains(scope) && !isContainer;
  };
  const dependencies = dependenciesOf(code, isOwnVariable);
  const exclusive = exclusiveAmong(dependencies, code);
  const moved = [...code, ...exclusive];
  for (const dependency of dependencies) {
    if (exclusive.includes(dependency)) {
      move.removed.add(dependency);
      continue;
    }
    checkRepeatable(dependency);
    plan.add(...withoutSpareNames(dependency, (binding) => isOnlyReadIn(binding, moved)));
  }

  const names = [...code, ...dependencies]
    .flatMap(freeNamesIn)
    .filter((name) => !containers.some((c) => c.contains(name)));
  const parameters = [...new Set(names.flatMap((name) => bindingOf(name) ?? []))].filter(
    (binding) => binding.scope === home && isParameter(binding),
  );
  const isCalledFromOutside = destinations.every(({ at }) => !home.contains(at));
  // The parameters that only the moved code reads leave the builder, and their arguments leave its calls.
  const spare = isCalledFromOutside ? parameters.filter((binding) => isOnlyReadIn(binding, moved)) : [];
  for (const binding of spare) {
    // A member that leaves a pattern is still passed.
    if (codeOfParameter(binding).length > 1) dropped.add(binding);
  }
  plan.add(...withoutItems(spare.flatMap(codeOfParameter)));

  const inline = inlined(cut, dependencies, exclusive, destinations);
  const call = inline ? undefined : defineFunction(move, { dependencies, names, parameters, code }, destinations);
  return destinations.map((destination) => {
    const text = call
      ? [call(destination)]
      : textOf(inline ?? [], destination.at.file, (node) => destination.codeFor(node));
    hoist(move, destination);
    return text;
  });
}

/** The parts with each variable replaced by its value, if that leaves little code and nothing to import. */
function inlined(
  cut: PassageCut,
  dependencies: Node[],
  exclusive: Node[],
  destinations: Destination[],
): TextPart[] | undefined {
  if (cut.section || exclusive.length < dependencies.length) return undefined;
  let used = 0;
  const expand = (part: TextPart): TextPart[] => {
    const binding = typeof part !== 'string' && part.node.kind === 'name' ? bindingOf(part.node) : undefined;
    const [definition, another] = binding?.definitions ?? [];
    const isDependency = definition !== undefined && dependencies.includes(statementOf(definition.node));
    if (typeof part === 'string' || !isDependency || another || !definition.value || definition.path.length)
      return [part];
    // An f-string cannot hold a backslash.
    const isUnfit =
      !isString(definition.value) &&
      definition.value.file.language.hasFormatStrings &&
      definition.value.text.includes('\\');
    if (binding?.references.length !== 1 || isUnfit) return [part];
    used++;
    const isPlainText = isString(definition.value) && !part.format && !part.suffix;
    const parts = isPlainText ? textPartsOf(charactersOf(definition.value)) : [{ ...part, node: definition.value }];
    return parts.flatMap(expand);
  };
  const parts = cut.parts.flatMap(expand);
  const nodes = valuesIn(parts).map(({ node }) => node);
  const names = nodes.flatMap(freeNamesIn);
  const isImported = (name: Node): boolean => bindingOf(name)?.definitions[0]?.kind === 'import';
  const leavesFile = destinations.some(({ at }) => at.file !== cut.movedNode.file);
  const length = nodes.reduce((sum, { text }) => sum + text.length, 0);
  const isShort = length <= MAX_INLINE_CODE / destinations.length && !nodes.some(({ text }) => text.includes('\n'));
  // TypeScript does not show in a member's name whether it is private.
  const isPrivate = (self: Node): boolean =>
    writerOf(self.file).language === 'typescript' || /^\w+\.[_#]/.test(self.parent?.text ?? '');
  const readsFields =
    names.filter(isSelf).some(isPrivate) &&
    destinations.some(({ at }) => !cut.movedNode.closest('class')?.contains(at));
  const needsImport = leavesFile && names.some(isImported);
  return used === dependencies.length && isShort && !readsFields && !needsImport ? parts : undefined;
}

interface Body {
  code: Node[];
  dependencies: Node[];
  /** All that the code and the dependencies read. */
  names: Node[];
  parameters: Binding[];
}

/** Returns how a destination calls it. */
function defineFunction(move: Move, body: Body, destinations: Destination[]): (destination: Destination) => Snippet {
  const { plan, cut, home } = move;
  const { file } = home;
  const writer = writerOf(file);
  const dialect = dialectOf(file);
  const self = body.names.find(isSelf);
  const neighbour = neighbourFor(cut.movedNode, body, self);
  const isTopLevel = neighbour.parent === file.root;
  if (!self && !isTopLevel && destinations.some(({ at }) => !neighbour.parent?.contains(at))) {
    refuse('The text is made from variables that are not known where the message is made.');
  }

  const name = freeName(writer.name(camelCase(`${move.name}-reminder`)), [home, ...destinations.map(({ at }) => at)]);
  const isAsync = [...body.code, ...body.dependencies].some(({ text }) => /\bawait\b/.test(text));
  const parameters = body.parameters.map(declarationOf);
  const isTyped = home.child('return_type') !== undefined;
  const [open, close] = dialect.functionLines({ name, parameters, isAsync, isMethod: self !== undefined, isTyped });
  const isImported = !self && destinations.some(({ at }) => at.file !== file);
  const outer = indentOf(neighbour);
  const indent = outer + writer.indent;
  const all = [...body.code, ...body.dependencies];
  const isUnread = ({ references }: Binding): boolean => !references.some((use) => all.some((n) => n.contains(use)));
  const variable = cut.section?.container.kind === 'name' ? cut.section.container.text : 'parts';
  const section = cut.section && sectionCode(cut.section, variable);
  const result = dialect.text(textOf(cut.parts, file, (node) => codeOf(node, [], indent), section));
  const lines = [
    outer + (isImported ? exportKeyword(file) : '') + open,
    ...body.dependencies.map((dependency) => linesFor(dependency, withoutSpareNames(dependency, isUnread), indent)),
    ...(cut.section ? sectionLines(cut.section, variable, indent) : []),
    indent + dialect.statement(`return ${result}`),
    ...(close ? [outer + close] : []),
  ];
  plan.add(insertion(file, startWithComments(neighbour), lines.join('\n') + (isTopLevel ? writer.gap : '\n\n')));

  return (destination) => {
    if (isAsync) destination.checkCanAwait();
    const callee = self
      ? `${destination.spell(self)}.${name}`
      : move.crossFileNames.spell(name, file, destination.at.file);
    const given = body.parameters.map((binding) => {
      const read = body.names.find((each) => bindingOf(each) === binding);
      return read ? destination.spell(read) : binding.name;
    });
    return { code: `${isAsync ? 'await ' : ''}${callee}(${given.join(', ')})` };
  };
}

/** The statement or method that the new function is written above: the outermost from which it sees what it needs. */
function neighbourFor(movedNode: Node, { names }: Body, self: Node | undefined): Node {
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

/** `section` is the code for what the statements of a section have added. */
function textOf(parts: TextPart[], file: SourceFile, codeFor: (node: Node) => string, section?: string): Text {
  return parts.map((part) => {
    if (typeof part === 'string') return part;
    return part.isSection ? { code: section ?? '' } : valueCode(part, codeFor(part.node), file);
  });
}

export function valueCode(
  { node, suffix, format, isList, mayBeAbsent }: Value,
  code: string,
  file: SourceFile,
): Snippet {
  const dialect = dialectOf(file);
  const [open, close] = parenthesesFor(node);
  const tight = open + code + close;
  if (isList) return { code: dialect.joined(node.type === 'generator_expression' ? code.slice(1, -1) : tight, '\n') };
  if (mayBeAbsent) return { code: dialect.orEmpty(tight) };
  return { code: suffix ? tight + suffix : code, format };
}

function sectionCode({ container, isList }: CodeSection, variable: string): string {
  return isList ? dialectOf(container.file).joined(variable, '\n') : variable;
}

/** The statements of a section, adding to a variable of their own. */
function sectionLines(section: CodeSection, variable: string, indent: string): string[] {
  const renames: CodeChange[] = containersIn(section).map((container) => replacement(container, variable));
  return [
    indent + dialectOf(section.container.file).accumulator(variable, section.isList),
    ...section.statements.map((statement) => linesFor(statement, renames, indent)),
  ];
}

function containersIn({ statements, container }: CodeSection): Node[] {
  const containers: Node[] = [];
  for (const statement of statements) {
    statement.walk((node) => {
      const added = additionOf(node)?.container;
      if (added?.text === container.text) containers.push(added);
    });
  }
  return containers;
}

function camelCase(name: string): string {
  return name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}
