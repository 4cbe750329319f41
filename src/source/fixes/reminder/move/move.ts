// Takes a passage's code out of the prompt, and makes it usable where the reminder is added: as it is, or as a call of
// a small function that is written beside the prompt's builder.
import type { EditPlan } from '../../../edit/plan';
import { refuse } from '../../../edit/refusal';
import { bindingOf } from '../../../semantic/scopes';
import type { Text } from '../../../syntax/languages/dialect';
import { indentOf, statementOf } from '../../../syntax/layout';
import { bodyAround } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { linesBefore, linesFor, withoutItems, withoutStatements } from '../../../edit/statements';
import { valuesIn, type PassageCut, type Passage } from '../passage/passage';
import { CrossFileNames } from './exports';
import {
  checkRepeatable,
  exclusiveAmong,
  dependenciesOf,
  freeNamesIn,
  isOnlyReadIn,
  isParameter,
  withoutSpareNames,
} from './dependencies';
import { callAt, defineFunction, type MovedCode } from './function';
import { inlinedParts } from './inline';
import { checkSameValue } from './same-value';
import { codeOfParameter, Destination } from './scope';
import { containersIn, reminderText, sectionCode, sectionLines, variableName } from './text';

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
  const texts = isWithinHome ? places.map((at) => withinHome(move, at)) : outsideHome(move, places);
  plan.add(...cut.changes, ...withoutStatements([...move.removed]));
  move.crossFileNames.addTo(plan);
  return texts;
}

/** The reminder for a place in the function that builds the prompt, where its variables are at hand. */
function withinHome(move: Move, at: Node): Text {
  const { section, parts } = move.cut;
  const destination = new Destination(at, move.crossFileNames, new Set());
  const indent = indentOf(statementOf(at));
  const variable = variableName(`${move.name}-text`, at.file, [at]);
  const text = reminderText(
    parts,
    at.file,
    (node) => destination.codeFor(node),
    section && sectionCode(section, variable),
  );
  const containers = section ? containersIn(section) : [];
  // The statements keep their code. This only finds what has to be hoisted for them, or refuses.
  for (const statement of section?.statements ?? []) destination.changesIn(statement, 0, containers);
  hoist(move, destination);
  if (section) move.plan.add(linesBefore(at, sectionLines(section, variable, indent)));
  return text;
}

/** Moves the statements that the reminder needs from further down its function to just above it. */
function hoist({ plan, removed }: Move, { at, hoisted }: Destination): void {
  if (!hoisted.size) return;
  const statements = [...hoisted].sort((a, b) => a.start - b.start);
  const indent = indentOf(statementOf(at));
  const lines = statements.map((statement) => linesFor(statement, [], indent));
  plan.add(linesBefore(at, lines));
  for (const statement of statements) removed.add(statement);
}

/** The reminder for places in other functions. The statements that compute it go along, inlined or in a new function. */
function outsideHome(move: Move, places: Node[]): Text[] {
  const { plan, cut, crossFileNames } = move;
  const moved = movedCodeOf(move);
  const exclusive = exclusiveAmong(moved.dependencies, moved.code);
  const leaving = [...moved.code, ...exclusive];
  for (const dependency of moved.dependencies) {
    if (exclusive.includes(dependency)) {
      move.removed.add(dependency);
    } else {
      // The builder still needs it, so it is copied.
      checkRepeatable(dependency);
      plan.add(...withoutSpareNames(dependency, (binding) => isOnlyReadIn(binding, leaving)));
    }
  }

  // The parameters that only the moved code reads leave the builder, and their arguments leave its calls.
  const isAllOutside = places.every((place) => !move.home.contains(place));
  const spare = isAllOutside ? moved.parameters.filter((parameter) => isOnlyReadIn(parameter, leaving)) : [];
  plan.add(...withoutItems(spare.flatMap(codeOfParameter)));
  // For a member of a pattern only the parameter goes, and the callers still pass it.
  const dropped = new Set(spare.filter((parameter) => codeOfParameter(parameter).length > 1));

  const parts = exclusive.length === moved.dependencies.length ? inlinedParts(cut, exclusive, places) : undefined;
  const fn = parts ? undefined : defineFunction(plan, moved, places);
  return places.map((at) => {
    const destination = new Destination(at, crossFileNames, dropped);
    const text = fn
      ? [callAt(destination, fn, crossFileNames)]
      : reminderText(parts ?? [], at.file, (node) => destination.codeFor(node));
    hoist(move, destination);
    return text;
  });
}

function movedCodeOf({ name, cut, home }: Move): MovedCode {
  const values = valuesIn(cut.parts).filter(({ isSection }) => !isSection);
  const code = [...values.map(({ node }) => node), ...(cut.section?.statements ?? [])];
  // A section gets a variable of its own in place of the one that it added to.
  const containers = cut.section ? containersIn(cut.section) : [];
  const isContainer = (read: Node): boolean => containers.some((container) => container.contains(read));
  const isLocal = (read: Node): boolean => {
    const scope = bindingOf(read)?.scope;
    return scope !== undefined && scope !== read.file.root && home.contains(scope);
  };
  const dependencies = dependenciesOf(code, (read) => isLocal(read) && !isContainer(read));
  const names = [...code, ...dependencies].flatMap(freeNamesIn).filter((read) => !isContainer(read));
  const bindings = new Set(names.map(bindingOf).filter((binding) => binding !== undefined));
  const parameters = [...bindings].filter((binding) => binding.scope === home && isParameter(binding));
  return { name, cut, code, dependencies, names, parameters };
}
