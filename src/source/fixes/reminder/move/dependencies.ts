// The statements that compute what an expression reads.
import { refuse } from '../../../edit/refusal';
import { isInsertion } from '../../../flow/writes';
import { bindingOf, definitionsIn, type Binding } from '../../../semantic/scopes';
import type { CodeChange } from '../../../syntax/change';
import { callOf, callOn, isSelf, returnsOf } from '../../../syntax/shapes';
import type { Node } from '../../../syntax/tree';
import { quote } from '../../../syntax/words';
import { statementBeside, withoutItems } from '../../../edit/statements';
import { clocksIn } from '../passage/values';

/** The names that some code reads and does not declare, and its mentions of `self` or `this`. */
export function freeNamesIn(code: Node): Node[] {
  const names: Node[] = [];
  code.walk((node) => {
    const binding = node.kind === 'name' ? bindingOf(node) : undefined;
    const isDeclaredInside = binding?.definitions.every(({ target }) => code.contains(target)) ?? true;
    if (isSelf(node) || !isDeclaredInside) names.push(node);
  });
  return names;
}

export function isParameter(binding: Binding): boolean {
  return binding.definitions.some(({ kind }) => kind === 'parameter');
}

/** The statements before a read that give its variable a value or add to it. An `if` or a loop counts whole. */
export function writersOf(name: Node): Node[] {
  const binding = bindingOf(name);
  const definitions = binding?.definitions.filter(({ kind }) => kind !== 'parameter') ?? [];
  const insertions = (binding?.references ?? []).filter((use) => {
    const call = callOn(use);
    return call !== undefined && (isInsertion(call) || /^(sort|reverse)$/.test(call.name));
  });
  const writes = [...definitions.map(({ target }) => target), ...insertions].filter(({ start }) => start < name.start);
  return [...new Set(writes.map((write) => statementBeside(write, name)))];
}

/** All the statements that some code needs, in their order. `isNeeded` says which of them a name calls for. */
export function dependenciesOf(code: Node[], isNeeded: (name: Node, writer: Node) => boolean): Node[] {
  const all = new Set(code);
  for (const node of all) {
    for (const name of freeNamesIn(node)) {
      for (const writer of writersOf(name)) {
        if (code.some((each) => each.contains(writer)) || !isNeeded(name, writer)) continue;
        if (writer.contains(name) && writer !== node) refuse(`${quote(name)} has its value only inside this block.`);
        if (leavesBlock(writer)) refuse(`${quote(name)} is computed by code that may return early.`);
        all.add(writer);
      }
    }
  }
  return [...all].filter((node) => !code.includes(node)).sort((a, b) => a.start - b.start);
}

function leavesBlock(statement: Node): boolean {
  return statement.all('return').some((node) => node.closest('function') === statement.closest('function'));
}

/** The dependencies that nothing reads but the code that moves, and other such dependencies. */
export function exclusiveAmong(dependencies: Node[], code: Node[]): Node[] {
  const isExclusive = (dependency: Node): boolean =>
    bindingsWrittenBy(dependency).every((binding) => isOnlyReadIn(binding, [...code, ...dependencies]));
  const exclusive = dependencies.filter(isExclusive);
  return exclusive.length === dependencies.length ? dependencies : exclusiveAmong(exclusive, code);
}

export function isOnlyReadIn({ references }: Binding, code: Node[]): boolean {
  return references.every((use) => code.some((node) => node.contains(use)));
}

function bindingsWrittenBy(statement: Node): Binding[] {
  const targets: Node[] = [];
  statement.walk((node) => {
    targets.push(...definitionsIn(node).map(({ target }) => target));
    const call = node.kind === 'name' ? callOn(node) : undefined;
    if (call && isInsertion(call)) targets.push(node);
  });
  return targets.flatMap((target) => bindingOf(target) ?? []);
}

/** Refuses code with a call, unless it reads a clock. A second call may have a side effect that no trial would show. */
export function checkRepeatable(code: Node): void {
  const calls = code.all('call');
  const isClockRead = !/\bawait\b/.test(code.text) && calls.some(readsClock);
  if (calls.length && !isClockRead) refuse(`${quote(code)} would have to run twice.`);
}

/** Also a clock that is passed in for tests, such as `now = () => new Date()`. */
function readsClock(call: Node): boolean {
  const callee = callOf(call)?.callee;
  const declared = callee && bindingOf(callee)?.definitions[0]?.target.parent;
  const fallback = declared?.children.find(({ kind }) => kind === 'function');
  const results = fallback ? returnsOf(fallback) : [];
  return [call, ...results].some((node) => clocksIn(node).length > 0);
}

/** Takes the names out of a statement's destructuring that `isSpare` accepts. One name always stays. */
export function withoutSpareNames(statement: Node, isSpare: (binding: Binding) => boolean): CodeChange[] {
  const pattern = statement.children[0]?.child('name');
  if (pattern?.type !== 'object_pattern' || pattern.children.some(({ type }) => type === 'rest_pattern')) return [];
  const isSpareItem = (item: Node): boolean => {
    const binding = bindingOf(item.child('value') ?? item);
    return binding !== undefined && isSpare(binding);
  };
  return pattern.children.every(isSpareItem) ? [] : withoutItems(pattern.children.filter(isSpareItem));
}
