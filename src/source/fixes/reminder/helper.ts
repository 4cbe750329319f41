// Adds the function or method that makes the reminder, and writes the calls of it.
import { bindingOf } from '../../semantic/scopes';
import type { Node } from '../../syntax/node';
import { unwrap } from '../../syntax/shapes';
import { exportName, importName } from '../../edit/imports';
import { addFunction } from '../../edit/plan';
import { childHolding } from '../../edit/statements';
import { choice, identifier, operand, quoted, reindented, styleOf } from '../../edit/style';
import { refuse } from '../../edit/refusal';
import { linesOf } from './body';
import { loadOf, type Guard, type Load } from './carry';
import { freeName, type Reminder } from './content';
import { awaits, parameterFor, valuesAsParameters, type Parameter } from './parameters';
import { reach, reachSelf, unavailable, type Work } from './reach';
import type { Subject } from './subject';
import { isLatestName, isLatestReminder } from './support';

export interface Recipe {
  subject: Subject;
  guards: Guard[];
  /** Whether it is sent only when it differs from the latest one in the history. */
  onlyChanges: boolean;
  /** Where it will be called. */
  places: Node[];
  /** The function is next to the prompt and computes the values, or next to the history and is given them. */
  computes: boolean;
}

/** Writes a call. `history` gives the code for the stored messages, and is only asked where that is needed. */
export type CallHelper = (at: Node, history: () => string) => Reminder;

interface Helper extends Load {
  name: string;
  /** The values and the conditions of the guards. */
  roots: Node[];
  /** The code that it is put next to. */
  origin: Node;
  given: Parameter[];
  isAsync: boolean;
  /** The class that it is a method of. */
  owner: Node | undefined;
  isPrivate: boolean;
}

export function defineHelper(work: Work, recipe: Recipe): CallHelper {
  const { subject, guards, places, computes, onlyChanges } = recipe;
  const helper = outline(work, recipe);
  const { name, origin, owner, given } = helper;
  // A script's own loop may store the turn before the line that builds the prompt.
  const earlier = places.filter((place) => place.file === origin.file && !place.closest('function'));
  const near = [origin, ...earlier].sort((a, b) => a.start - b.start)[0]!;
  const code = codeOf(work, recipe, helper);
  if (owner) work.plan.addAfter(childHolding(owner.child('body')!, origin)!, `\n${code}`);
  else addFunction(work.plan, near, code);
  if (onlyChanges) isLatestReminder(work.plan, near);

  return (at, history) => {
    const callee = owner
      ? `${reachSelf(work, helper.self!, at)}.${name}`
      : importName(work.plan, name, origin.file, at);
    const args = given.map(({ value }) => argumentOf(work, recipe, value, at));
    // An object that is only made for the prompt would be made again for one of its keys.
    if (computes && args.some((arg) => arg.startsWith('{'))) unavailable(given[0]!.name);
    const call = `${helper.isAsync ? 'await ' : ''}${callee}(${[...args, ...(onlyChanges ? [history()] : [])].join(', ')})`;
    const fn = at.closest('function');
    const canAwait = fn ? /^[\w\s]*\basync\b/.test(fn.text) : !at.file.python;
    if (/\bawait\b/.test(call) && !canAwait) {
      refuse("The value needs `await`, and the function that stores the user's turn is not async.");
    }
    return {
      code: call,
      optional: onlyChanges || guards.length > 0 || subject.values.some(({ isOptional }) => isOptional),
    };
  };
}

/** A value that the prompt only read under a condition is only read under it here: it may fail, or cost, otherwise. */
function argumentOf(work: Work, { guards, computes }: Recipe, value: Node, at: Node): string {
  const code = reach(work, value, at);
  const made = (computes && bindingOf(value)?.definitions[0]!.node) || value;
  const before = guards.filter(({ condition }) => condition.end <= made.start);
  if (!before.length || /^[\w$]+$/.test(code)) return code;
  if (computes || before.some(({ condition }) => awaits(condition))) unavailable(value.text);
  const style = styleOf(at.file);
  const empty = quoted('', style);
  return before.reduceRight(
    (inner, { condition, holds }) => {
      const test = operand(unwrap(condition), reach(work, unwrap(condition), at));
      return holds ? choice(test, inner, empty, style) : choice(test, empty, inner, style);
    },
    operand(value, code),
  );
}

function outline(work: Work, { subject, guards, places, computes }: Recipe): Helper {
  const roots = [...subject.values.map(({ node }) => node), ...guards.map(({ condition }) => unwrap(condition))];
  const origin = computes ? roots[0]! : places[0]!;
  const style = styleOf(origin.file);
  for (const { node, listing } of subject.values) {
    // Items that are passed in have no type, and the names in a line may not be at hand.
    if (listing && !computes) unavailable(node.text);
    for (const code of listing?.perItem ?? []) work.plan.use(code);
  }
  const load: Load = computes ? loadOf(work, roots) : { statements: [], parameters: [], self: undefined };
  const given = computes
    ? load.parameters.map((name) => parameterFor(work.plan, name))
    : valuesAsParameters(roots, subject, style);
  const code = [...roots, ...load.statements];
  const owner = load.self?.closest('class');
  // Indenting a string of several lines to fit a class would change its text.
  const hasLongString = code.some((node) => node.all('string').some(({ text }) => text.includes('\n')));
  const isStatic = load.self?.text === 'cls' || /^[\w ]*\bstatic\b/.test(load.self?.closest('function')?.text ?? '');
  if (load.self && (!owner || isStatic || hasLongString)) unavailable(load.self.text);

  const isPrivate = owner !== undefined && places.every((place) => owner.contains(place));
  const wish = (isPrivate && style.python ? '_' : '') + identifier([...subject.name, 'reminder'], style);
  const name = owner ? freeMember(wish, owner) : freeName(wish, [origin, ...places]);
  return { ...load, name, roots, origin, given, isAsync: computes && code.some(awaits), owner, isPrivate };
}

function codeOf(work: Work, { subject, guards, places, computes, onlyChanges }: Recipe, helper: Helper): string {
  const { name, origin, owner, given, statements } = helper;
  const { file } = origin;
  const style = styleOf(file);
  const variables = [...helper.roots, ...statements, ...subject.values.flatMap(({ listing }) => listing?.perItem ?? [])]
    .flatMap((node) => node.all('name'))
    .filter(({ field }) => field !== 'attribute');
  const taken = new Set([...variables.map(({ text }) => text), ...given.map((parameter) => parameter.name)]);
  const local = (wish: string): string => {
    if (taken.has(wish)) return local(wish + (style.python ? '_text' : 'Text'));
    taken.add(wish);
    return wish;
  };
  const history = onlyChanges ? local('history') : undefined;
  const inside = (node: Node): string =>
    computes
      ? reindented(node, style.indent)
      : (given.find(({ value }) => value.text === node.text)?.name ??
        reach(work, node, childHolding(file.root, origin)!));
  const isLatest = (opening: string, reminder: string): string =>
    `${isLatestName(style)}(${history}, ${opening}, ${reminder})`;
  const body = linesOf({
    subject,
    guards,
    statements,
    style,
    codeOf: inside,
    local,
    isLatest: history ? isLatest : undefined,
  }).map((line) => style.indent + line);

  const all = [...given, ...(history ? [{ name: history, type: style.typed ? 'unknown' : '' }] : [])];
  const parameters = all.map((each) => (each.type ? `${each.name}: ${each.type}` : each.name));
  const about = onlyChanges
    ? 'Stored with the turn when it has changed, so the cached prefix stays the same.'
    : 'Stored with each turn, so that the cached prefix stays the same.';
  const async = helper.isAsync ? 'async ' : '';
  if (style.python) {
    const result = /\) -> /.test(file.text) ? ' -> str' : '';
    const head = `${async}def ${name}(${[...(owner ? ['self'] : []), ...parameters].join(', ')})${result}:`;
    return [head, `${style.indent}"""${about}"""`, ...body].join('\n');
  }
  const isShared = !owner && places.some((place) => place.file !== file);
  const access = isShared ? exportName(work.plan, file, name) : helper.isPrivate && style.typed ? 'private ' : '';
  const result = !style.typed ? '' : helper.isAsync ? ': Promise<string>' : ': string';
  const head = `${access}${async}${owner ? '' : 'function '}${name}(${parameters.join(', ')})${result} {`;
  return [`/** ${about} */`, head, ...body, '}'].join('\n');
}

function freeMember(name: string, owner: Node): string {
  return owner.symbols.members({ kind: 'class', node: owner }, name).length ? freeMember(`${name}2`, owner) : name;
}
