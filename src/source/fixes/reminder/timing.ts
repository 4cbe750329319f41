// Compares when the prompt read the value with when the reminder will.
import { loopsAround } from '../../syntax/control';
import type { Node } from '../../syntax/node';
import { callOf, isConstructor, isSelf, nameOf } from '../../syntax/shapes';
import { words } from '../../syntax/words';
import { bodyAround, statementOf } from '../../edit/statements';
import { refuse } from '../../edit/refusal';
import { trail, type Route } from '../trace/forward';
import { freeNames, isChange } from './reach';
import { SAVES } from './stored';
import type { Subject } from './subject';

const MARKS_START = /\b(start(ed)?|began|begun|created|since|launched|opened|session|built|booted)\b/i;

/** Refuses where a reminder on each turn would say something else than the prompt did. */
export function checkTiming(subject: Subject, routes: Route[], content: Node): void {
  const nodes = routes.flatMap(({ step }) => trail(step));
  const isMadeOnce = routes.every(({ step }) => trail(step).some((node) => runsOnce(node, content)));
  if (isMadeOnce && (subject.kind === 'random' || (subject.kind === 'clock' && MARKS_START.test(subject.text)))) {
    refuse('The value is made once and then stays, so making it on each turn would change what it means.');
  }
  const body = bodyAround(content);
  const anchor =
    nodes.find((node) => subject.values.some((value) => value.node === node) && bodyAround(node) === body) ??
    nodes.find((node) => bodyAround(node) === body);
  const [from, to] =
    anchor && anchor.start < content.start
      ? [anchor.end, statementOf(content).start]
      : [statementOf(content).start, anchor?.start ?? body.end];
  const needs = new Set(subject.values.flatMap(({ node }) => variablesRead(node, 0)));
  const between = (node: Node): boolean => node.start >= from && node.end <= to;
  const changed = [...body.all('name'), ...body.all('member')]
    .filter(between)
    .filter((node) => changes(node, subject))
    .map(nameOf);
  const inCalls = body
    .all('call')
    .filter(
      (call) => between(call) && call.parent?.kind !== 'assignment' && !nodes.some((node) => call.contains(node)),
    );
  for (const fn of inCalls
    .flatMap((call) => call.symbols.callees(call))
    .filter((each) => !nodes.some((node) => each.contains(node)))) {
    changed.push(
      ...outerVariables(fn)
        .filter((node) => changes(node, subject))
        .map(nameOf),
    );
  }
  // The function that builds the prompt may step the value first.
  for (const node of nodes.filter((each) => each.closest('function') && bodyAround(each) !== body)) {
    const earlier = outerVariables(bodyAround(node)).filter((each) => each.end <= statementOf(node).start);
    changed.push(...earlier.filter((each) => changes(each, subject)).map(nameOf));
  }
  const name = changed.find((each) => needs.has(each));
  if (name)
    refuse(
      `\`${name}\` changes after one of the prompt and the user's turn is made and before the other, so a reminder would hold another value.`,
    );
}

/** Whether the prompt was built once for a whole turn, and so stayed the same through its tool calls. */
export function isBuiltPerTurn(routes: Route[], content: Node): boolean {
  const isInToolLoop = (node: Node): boolean => loopsAround(node).some((loop) => !loop.contains(content));
  const nodes = routes.flatMap(({ step }) => trail(step));
  const isOutside = (node: Node): boolean =>
    runsOnce(node, content) || (bodyAround(node) === bodyAround(content) && !isInToolLoop(node));
  const firsts = new Set(
    routes.map(({ step }) =>
      trail(step).find((node) => bodyAround(node) === bodyAround(content) || runsOnce(node, content)),
    ),
  );
  return nodes.length > 0 && firsts.size === 1 && [...firsts].every((node) => node !== undefined && isOutside(node));
}

/** Whether a node runs once for many turns: at the top level, in a constructor, or outside the loop of turns. */
function runsOnce(node: Node, content: Node): boolean {
  const roundOf = (each: Node): Node => loopsAround(each)[0] ?? bodyAround(each);
  const round = roundOf(node);
  if (round === roundOf(content)) return false;
  return (
    round === node.file.root ||
    (round.kind === 'function' && isConstructor(round)) ||
    (round.contains(content) && round.kind === 'function')
  );
}

/** The names of the variables and fields that code reads, also in the functions that it calls. */
function variablesRead(code: Node, depth: number): string[] {
  const own = code.kind === 'function' ? outerVariables(code) : [...freeNames(code), ...code.all('member')];
  const locals =
    depth < 3
      ? own
          .flatMap((node) => node.symbols.definitions(node))
          .flatMap(({ value, kind }) => (value && kind === 'value' && value.kind !== 'class' ? [value] : []))
      : [];
  return [
    ...own.filter((node) => !isSelf(node)).map(nameOf),
    ...locals
      .filter((value) => value.kind === 'function' || value.closest('function') === code.closest('function'))
      .flatMap((value) => variablesRead(value, depth + 1)),
  ];
}

function outerVariables(fn: Node): Node[] {
  return [...freeNames(fn), ...fn.all('member').filter((member) => isSelf(member.children[0]!))];
}

function changes(node: Node, { kind }: Subject): boolean {
  if (isSelf(node) || node.field === 'attribute' || node.field === 'function') return false;
  const assignment = node.field === 'left' ? node.parent : undefined;
  // A local that is only set once is computed by the reminder too.
  if (
    assignment &&
    node.kind === 'name' &&
    node.symbols.definitions(node).every(({ node: place }) => bodyAround(place) === bodyAround(node) && !place.operator)
  )
    return false;
  const call = node.parent?.field === 'arguments' ? callOf(node.parent.parent) : undefined;
  const isSavedTo =
    call !== undefined &&
    call.args[0] === node &&
    /^[A-Z_]+$|path|file/i.test(node.text) &&
    SAVES.test(words(call.name));
  return (kind !== 'clock' || assignment !== undefined) && (isChange(node) || isSavedTo);
}
