// Finds the expressions whose text is to be tagged: where a changing value meets the fixed words of a prompt.
import type { TextChange } from '../../../core/model/evidence';
import { consumersOf, firstForward } from '../../flow/forward';
import { ingredientsOf, isNothing, sourcesOf } from '../../flow/values';
import { writesTo } from '../../flow/writes';
import { messageOf } from '../../prompt/messages';
import { promptsWith } from '../../prompt/routes';
import { symbolsOf } from '../../semantic/symbols';
import { conditionsAround, guardsBefore, loopsAround } from '../../syntax/control';
import {
  callAround,
  callOf,
  isSelf,
  joinOf,
  nameOf,
  returnsOf,
  targetOf,
  ternaryOf,
  unwrap,
  wrapped,
} from '../../syntax/shapes';
import { decode, HOLE } from '../../syntax/strings';
import type { Node } from '../../syntax/tree';
import { outermost, stringAround } from './text';
import { hasWords, statesFact } from './wording';

/** Each place where a value from `origin` is first written beside words. `hole` is the one that is known. */
export function valuesToTag(origin: Node, hole: Node | undefined, followsOrigin: boolean): Node[] {
  const isInPrompt = (node: Node): boolean =>
    promptsWith(node).length > 0 && !node.closest((outer) => messageOf(outer)?.role === 'user');
  const found = followsOrigin
    ? firstForward(origin, isBesideWords).filter((node) => node === hole || isInPrompt(node))
    : [];
  const isCovered = hole && found.some((node) => node === hole || ingredientsOf(hole).includes(node));
  const known =
    hole ??
    (found.length
      ? undefined
      : (firstForward(origin, (node) => stringAround(node) !== undefined && isInPrompt(node))[0] ?? origin));
  return [
    ...new Set(
      [...found, ...(known && !isCovered ? [known] : [])]
        .flatMap(withLines)
        .flatMap(withListing)
        .flatMap(withLabel)
        .flatMap(withOwnUse),
    ),
  ];
}

/** The other values of a string that one change runs across, as in "{name}. The plan is {plan}". */
export function changedBeside(value: Node, change: TextChange | undefined): Node[] {
  const string = stringAround(value);
  if (!string || !change) return [];
  const { text, holes } = decode(string);
  const own = holes.findIndex((hole) => hole.value === value);
  const isCrossed = text
    .split(HOLE)
    .map((between) => hasWords(between) && change.before.includes(between) && change.after.includes(between));
  let [first, last] = [own, own];
  while (first > 0 && isCrossed[first]) first--;
  while (own >= 0 && last < holes.length - 1 && isCrossed[last + 1]) last++;
  return holes.slice(Math.max(first, 0), last + 1).flatMap((hole) => (hole.value === value ? [] : hole.value));
}

/** A fact from a helper that other code shows too is tagged where the prompt calls that helper. */
function withOwnUse(value: Node): Node[] {
  const string = stringAround(value);
  const helper = string?.closest('function');
  if (!string || !helper || returnsOf(helper).some((result) => unwrap(result) !== string)) return [value];
  const calls = symbolsOf(helper)
    .callSites(helper)
    .map(({ node }) => node);
  const own = calls.filter((call) => promptsWith(call).length > 0);
  return own.length && own.length < calls.length && statesFact(decode(string).text) ? own : [value];
}

/** A list of lines is tagged where a line is written, unless other code gets those lines too. */
function withLines(value: Node): Node[] {
  const lists = stringAround(value) ? [] : sourcesOf(value);
  const holes = lists.flatMap((list) => {
    const line = itemOf(list);
    const maker = list.closest('function');
    const isShared = maker && !maker.contains(value) && symbolsOf(maker).callSites(maker).length > 1;
    return line?.kind === 'string' && !isShared ? decode(line).holes.slice(0, 1) : [];
  });
  return holes.length && holes.length === lists.length ? holes.map((hole) => hole.value) : [value];
}

/** The first value in a listing's line, given some of that line's fixed words. */
export function holeOfLine(words: Node | undefined): Node | undefined {
  const line = words?.kind === 'string' ? words : words?.parent;
  return line?.kind === 'string' && isRepeated(line) ? decode(line).holes[0]?.value : undefined;
}

/** The expression that a comprehension or a `map` makes each item with. */
export function itemOf(list: Node): Node | undefined {
  if (list.kind === 'comprehension') return list.child('body');
  const call = callOf(list);
  const callback = call?.name === 'map' ? call.args[0] : undefined;
  return callback?.kind === 'function' ? returnsOf(callback)[0] : undefined;
}

function isBesideWords(node: Node): boolean {
  const string = stringAround(node);
  return string !== undefined && hasWords(decode(string).text);
}

/** A value whose own string has no words is tagged where that string meets some, if that is one place. */
function withLabel(value: Node): Node[] {
  const string = stringAround(value);
  if (!string || isBesideWords(value) || isRepeated(string)) return [value];
  const outer = firstForward(string, isBesideWords, (next) => next.kind !== 'list').filter(
    (node) => promptsWith(node).length > 0,
  );
  return outer.length === 1 && decode(string).text.trim().length === 1 ? outer : [value];
}

/** A line of a listing is tagged where all its lines have become one text, so that its heading goes with it. */
function withListing(value: Node): Node[] {
  const line = stringAround(value) ?? value;
  if (!isRepeated(line)) return [value];
  const isJoin = (node: Node): boolean => node.parent?.kind !== 'wrapper' && joinOf(node) !== undefined;
  const [list, another] = firstForward(line, isJoin, (next) => next.kind !== 'list' && holdsOnly(next, line));
  const joined = list && !another ? joinOf(list)?.node : undefined;
  if (!joined) return [value];
  const outer = firstForward(joined, (node) => stringAround(node) !== undefined || isAdded(node));
  return outer.length ? outer.flatMap(withListing) : [joined];
}

/** Whether a list is made of one loop's lines and nothing else. */
function holdsOnly(list: Node, line: Node): boolean {
  const writes = list.kind === 'name' ? writesTo(list) : [];
  const loop = loopsAround(line)[0];
  return writes.every(({ kind, value, node }) =>
    kind === 'insert' || kind === 'append'
      ? loop?.contains(node)
      : !value || unwrap(value).kind !== 'list' || !unwrap(value).children.length,
  );
}

function isAdded(node: Node): boolean {
  return (
    node.parent?.kind === 'list' ||
    (callAround(node)?.receiver !== undefined && consumersOf(node).some(({ kind }) => kind !== 'call'))
  );
}

/** Whether a string is made once for each item of a list. A loop that also sends the request is no listing. */
export function isRepeated(string: Node): boolean {
  const outer = string.closest(({ kind }) => kind === 'function' || kind === 'comprehension');
  if (outer?.kind === 'comprehension') return true;
  if (outer && /^(map|flatMap|forEach|reduce)$/.test(callAround(outer)?.name ?? '')) return true;
  const sinks = promptsWith(string);
  const sends = (loop: Node): boolean =>
    sinks.some(({ node, named }) => !named && loop.contains(node)) ||
    /\bawait\b|\.(create|invoke|stream)\(/.test(loop.text);
  return loopsAround(string).some((loop) => loop.child('right') && !sends(loop));
}

/** Whether the value itself decides if this string is in the prompt, as with a section that is left out when empty. */
export function dependsOnValue(string: Node, value: Node): boolean {
  const isVariable = (node: Node): boolean =>
    /^(name|member)$/.test(node.kind) && node.file === value.file && !callOf(node.parent)?.callee.contains(node);
  const holdsValue = (name: Node): boolean =>
    symbolsOf(name)
      .definitions(name)
      .some(({ kind, node }) => kind !== 'import' && node.kind !== 'function');
  const reads = [value, ...ingredientsOf(value).filter(isVariable), ...value.all('name').filter(holdsValue)];
  const names = new Set(reads.filter((node) => !isSelf(node)).map(({ text }) => text));
  const isWhole = ({ parent }: Node): boolean =>
    parent?.kind !== 'member' || /^(length|size|trim|strip)$/.test(nameOf(parent));
  return [...conditionsAround(string), ...guardsBefore(string)]
    .filter((condition) => condition.parent?.kind !== 'loop')
    .flatMap((condition) => [...condition.all('name'), ...condition.all('member')])
    .some((node) => names.has(node.text) && isWhole(node));
}

/** The other strings that the code may use in place of this one. */
export function alternativesTo(string: Node): Node[] {
  const outer = outermost(string);
  const { parent } = outer;
  const target = parent?.kind === 'assignment' && !parent.operator ? targetOf(parent) : undefined;
  const fn = parent?.kind === 'return' ? outer.closest('function') : undefined;
  const assigned =
    target?.kind === 'name'
      ? symbolsOf(target)
          .definitions(target)
          .flatMap(({ kind, value }) => (kind === 'value' && value) || [])
      : [];
  const branchesOf = (node: Node): Node[] =>
    unwrap(node).kind === 'ternary' ? ternaryOf(unwrap(node)).branches.flatMap(branchesOf) : [wrapped(node)];
  const all = new Set([outer, ...assigned, ...(fn ? returnsOf(fn) : [])].flatMap(branchesOf));
  return [...all].filter(
    (node) =>
      !node.contains(string) && !isNothing(node) && (unwrap(node).kind === 'string' || unwrap(node).operator === '+'),
  );
}
