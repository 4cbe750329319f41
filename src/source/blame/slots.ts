// From fixed text that fits to the expressions that are put beside it.
import { ingredientsOf } from '../flow/values';
import { blocksAround } from '../prompt/blocks';
import { isHistory } from '../prompt/messages';
import { fillersOf, positionalFillersOf, usesOfConstant } from '../prompt/placeholders';
import { callSitesOf } from '../semantic/call-graph';
import { referentsOf, type Declared } from '../semantic/symbols';
import type { Span } from '../site';
import {
  callAround,
  callOf,
  callOn,
  entriesOf,
  entryOf,
  returnsOf,
  targetOf,
  valueOf,
  wrapped,
  functionReturning,
} from '../syntax/shapes';
import { decode, isSubstitution, wholeString } from '../syntax/strings';
import type { CallNode, Node } from '../syntax/tree';
import type { PassageGap, SourcePassage } from './passages';
import type { Match } from './search';

export interface Slot {
  hole: Span;
  /** Undefined for a placeholder whose filling is not in the workspace. */
  value: Node | undefined;
  isPlaceholder: boolean;
}

const MAX_FILLERS = 4;
const MAX_STATEMENTS = 4;
const MAX_GAPS = 8;
/** A text is followed to so many of its uses, and through `MAX_DEPTH` variables or calls. */
const MAX_USES = 8;
const MAX_DEPTH = 6;
/** A string with no word in it, such as `''` or `'---'`. */
const SEPARATOR_LITERAL = /^['"`]\W*['"`]$/;
const HEADING_KEY = /^(title|heading|header|label|name)$/;

type Side = 'before' | 'after';
/** Goes on with the search from expressions that hold the text. */
type FollowUses = (nodes: (Node | undefined)[]) => Node[];

export function slotsOf({ passage, between }: Match): Slot[] {
  if (!between) return [];
  const { literal, gaps, pieces } = passage;
  const inner = gaps.slice(Math.max(0, between.from), between.to).slice(0, MAX_GAPS);
  if (inner.length || !literal) return inner.flatMap((gap) => slotsAt(passage, gap));
  const values = neighbours(literal, between.to === pieces.length ? 'after' : 'before', 0)
    .flatMap(resultsOf)
    .flatMap(holesOf);
  return values.slice(0, MAX_FILLERS).map((value) => ({ hole: value.span, value, isPlaceholder: false }));
}

/** A callback that stands beside a heading gives the text under it. */
function resultsOf(value: Node): Node[] {
  const call = callOf(value);
  const callback = call && isPartial(call) ? (call.args[0] ?? value) : value;
  const referents =
    callback.kind === 'function' ? [{ kind: 'function' as const, node: callback }] : referentsOf(callback);
  const results = referents
    .filter((referent): referent is Declared => referent.kind === 'function')
    .flatMap(({ node }) => returnsOf(node));
  return results.length ? results : [value];
}

function isPartial({ name }: CallNode): boolean {
  return name === 'partial';
}

/** A neighbour that is text itself, or a list of lines, changes only in its own holes. */
function holesOf(value: Node): Node[] {
  const isLine = (node: Node): boolean => node.kind === 'string' && decode(node).holes.length > 0;
  const lines = value.kind === 'spread' ? ingredientsOf(value).filter(isLine).slice(0, 1) : [value].filter(isLine);
  return lines.length ? lines.flatMap((line) => decode(line).holes.map((hole) => hole.value)) : [value];
}

function slotsAt(passage: SourcePassage, gap: PassageGap): Slot[] {
  if (gap.value) return [{ hole: gap.span, value: gap.value, isPlaceholder: false }];
  const hole = gap.span;
  const source = passage.file.text.slice(hole.start, hole.end);
  const name = gap.names?.[0];
  // The `if` or `endfor` of a template shows nothing itself.
  if (!name && /^\{[%{]/.test(source)) return [];
  const unnamed = passage.gaps.filter(({ names }) => names?.length === 0);
  const position = Number(/^\{(\d+)/.exec(source)?.[1] ?? unnamed.indexOf(gap));
  let fillers: Node[] = [];
  if (name) fillers = fillersOf(passage, loopSource(passage, name, hole.start));
  else if (passage.literal) fillers = positionalFillersOf(passage.literal, position);
  const values = fillers.length ? fillers.slice(0, MAX_FILLERS) : [undefined];
  return values.map((value) => ({ hole, value, isPlaceholder: true }));
}

/** Inside a template's loop, the value is the list that the loop runs over. */
function loopSource({ file, literal }: SourcePassage, name: string, offset: number): string {
  const blocks = blocksAround((literal ?? file).text, offset - (literal?.start ?? 0));
  return blocks.find(({ isLoop }) => isLoop)?.subject ?? name;
}

/** What the code puts right after or before a piece of text, wherever that text is used. */
function neighbours(text: Node, side: Side, depth: number): Node[] {
  const node = wrapped(text);
  const { parent } = node;
  if (!parent || depth > MAX_DEPTH) return [];
  const further: FollowUses = (nodes) =>
    nodes
      .slice(0, MAX_USES)
      .filter((each) => each !== undefined)
      .flatMap((each) => neighbours(each, side, depth + 1));

  if (isSubstitution(parent)) return besideInString(node, wholeString(parent.parent ?? node), side, further);
  if (parent.operator === '+') return besideInString(node, wholeString(node), side, further);
  if (parent.kind === 'list' || parent.field === 'arguments') return besideInList(node, parent, side, further);
  if (parent.kind === 'pair') return side === 'after' ? textUnderHeading(node, parent) : [];
  if (parent.kind === 'ternary') return further([parent]);
  if (parent.kind === 'member') return further([callOn(node)?.node]);
  if (parent.kind === 'assignment') {
    const added = addedBeside(parent, side, () => []);
    return added.length ? added : further(usesOfConstant(node));
  }
  const fn = functionReturning(node);
  const calls = fn ? callSitesOf(fn) : [];
  return further(calls.map((call) => call.node));
}

/** The next hole of the template or sum of strings that the text is in. */
function besideInString(text: Node, whole: Node, side: Side, further: FollowUses): Node[] {
  const { holes } = decode(whole);
  const beside = holes[holes.findIndex(({ value }) => value.contains(text)) + (side === 'after' ? 1 : -1)];
  return beside ? [beside.value] : further([whole]);
}

/** The next item or argument that is no mere separator. */
function besideInList(text: Node, list: Node, side: Side, further: FollowUses): Node[] {
  const beside = siblingsOn(side, text).find((item) => !SEPARATOR_LITERAL.test(item.text));
  // A call that takes a prompt and a conversation does not join them.
  if (beside && list.field === 'arguments' && isHistory(beside)) return [];
  if (beside) return [beside.type === 'keyword_argument' ? (valueOf(beside) ?? beside) : beside];
  const call = callAround(text);
  // The rest of the arguments come where the partial is called.
  if (call && isPartial(call) && side === 'after')
    return usesOfConstant(text).flatMap((use) => callOf(use.parent)?.args[0] ?? []);
  if (list.kind === 'list' && list.parent?.kind !== 'assignment')
    return further([callOn(list)?.node ?? callAround(list)?.node]);
  return addedBeside(list.parent ?? list, side, list.kind === 'list' ? () => [] : further);
}

/** The `tasks()` in `{ Tasks: tasks() }` or in `{ title: 'Tasks', body: tasks() }`. */
function textUnderHeading(heading: Node, pair: Node): Node[] {
  if (heading.field === 'key') return pair.children.slice(1);
  if (!HEADING_KEY.test(entryOf(pair)?.key ?? '')) return [];
  const values = entriesOf(pair.parent ?? pair).map(({ value }) => value);
  return values.filter(({ kind }) => kind === 'function' || kind === 'call');
}

/** What the nearest statement on that side adds to the same list or string. */
function addedBeside(addition: Node, side: Side, otherwise: (nodes: Node[]) => Node[]): Node[] {
  const containerOf = (node: Node): string | undefined =>
    (node.kind === 'assignment' ? targetOf(node) : callOf(node)?.receiver)?.text;
  const container = containerOf(addition);
  const statement = addition.parent;
  if (!container || !statement?.parent || !/(expression_statement|_declaration)$/.test(statement.type))
    return otherwise([addition]);
  for (const other of siblingsOn(side, statement).slice(0, MAX_STATEMENTS)) {
    const next = [...other.all('assignment'), ...other.all('call')].find((each) => containerOf(each) === container);
    if (!next) continue;
    const value = next.kind === 'assignment' ? next.operator && valueOf(next) : callOf(next)?.args[0];
    return value ? [value] : [];
  }
  return [];
}

/** Nearest first. */
function siblingsOn(side: Side, node: Node): Node[] {
  const siblings = node.parent?.children ?? [];
  const at = siblings.indexOf(node);
  return side === 'after' ? siblings.slice(at + 1) : siblings.slice(0, at).reverse();
}
