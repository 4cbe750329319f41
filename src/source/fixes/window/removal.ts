// Steps a window that drops its oldest messages one by one: `while len(history) > n: history.pop(0)`.
import { refuse } from '../../edit/refusal';
import { replacement } from '../../syntax/change';
import { writerOf } from '../../syntax/languages';
import { isBlock, statementOf } from '../../syntax/layout';
import { callOf, unwrap } from '../../syntax/shapes';
import type { Node } from '../../syntax/tree';
import {
  addLines,
  comment,
  claimName,
  lengthOf,
  measuredBy,
  sizeOf,
  steppedCount,
  WHY_IN_STEPS,
  withoutFirst,
  type Stepping,
} from './size';

export interface Removal {
  list: Node;
  /** The index at which items are taken out. */
  pinned: number;
  /** The `if` or `while` that holds the list to its limit. */
  guard: Node;
  /** `measure > limit`, where the measure is the list's length or, say, its tokens. */
  comparison: Node;
  measure: Node;
  limit: Node;
}

/**
 * `.shift()`, `.pop(0)`, `.splice(1, 2)`, and after `del` `[0]` or `[1:3]`. A group has the index of the first item
 * dropped.
 */
const DROPS_FIRST = /^(?:\.(?:shift|popleft)\(\)|\.pop\((\d)\)|\.splice\((\d), \d\)|\[(\d)\]|\[(\d?):\d\])$/;
/** `[2:]` or `.slice(2)`. */
const KEEPS_REST = /^(?:\[\d:\]|\.slice\(\d\))$/;

export function removalAt(node: Node): Removal | undefined {
  const drop = dropAt(node);
  if (!drop) return undefined;

  for (let guard = guardOf(node); guard; guard = guardOf(guard)) {
    const limited = guard.child('condition')?.all('binary').map(limitIn).find(Boolean);
    if (limited) return { ...drop, guard, ...limited };
  }
  return undefined;
}

/** Code that takes a few items off the front of a list, whatever makes it do so. */
function dropAt(node: Node): Pick<Removal, 'list' | 'pinned'> | undefined {
  const isDeletion = node.type === 'delete_statement';
  const access = isDeletion ? node.children[0] : node;
  const isCall = access?.kind === 'call';
  const list = isCall ? callOf(access)?.receiver : access?.children[0];
  if (!access || !list || (!isCall && access.kind !== 'index')) return undefined;
  const code = access.text.slice(list.text.length);
  const match = isCall || isDeletion ? DROPS_FIRST.exec(code) : null;
  if (match) return { list, pinned: Number(match.slice(1).find(Boolean) ?? 0) };
  // `history = history[2:]`
  const isWrittenBack = KEEPS_REST.test(code) && node.closest('assignment')?.children[0]?.text === list.text;
  return isWrittenBack ? { list, pinned: 0 } : undefined;
}

export function stepRemoval(stepping: Stepping, node: Node, removal: Removal): void {
  const { plan, turnFinder } = stepping;
  const { list, pinned, guard, comparison, limit } = removal;
  const size = sizeOf(limit, stepping);
  const length = lengthOf(list.text, list);
  const count = turnFinder
    ? `${length} - ${turnFinder(guard)}(${withoutFirst(list.text, pinned, list)}, ${size.code})`
    : steppedCount(size, list.text, list);
  const name = claimName(stepping, guard, ['keep', 'keepCount']);
  addLines(stepping, guard, [comment(guard, WHY_IN_STEPS), writerOf(guard.file).declaration(name, count)]);
  plan.add(replacement(comparison, `${length} > ${name}`));
  if (guard.type !== 'if_statement') return;

  // The loop has to get shorter on every round.
  const body = guard.child('consequence');
  const isDirect = body && (isBlock(body) ? statementOf(node).parent === body : body.type === 'expression_statement');
  if (!isDirect || guard.child('alternative')) refuse('This `if` cannot become a loop.');
  plan.add(replacement({ file: guard.file, start: guard.start, end: guard.start + 'if'.length }, 'while'));
}

export function countsMessages({ list, measure }: Removal): boolean {
  return measuredBy(measure) === list.text;
}

function guardOf(node: Node): Node | undefined {
  const around = node.closest(({ type, kind }) => /^(if|while)_statement$/.test(type) || kind === 'function');
  return around?.kind === 'function' ? undefined : around;
}

function limitIn(comparison: Node): Pick<Removal, 'comparison' | 'measure' | 'limit'> | undefined {
  const [left, right] = comparison.children.map(unwrap);
  if (!left || !right || !/^[<>]=?$/.test(comparison.operator ?? '')) return undefined;
  const isLimitOnRight = comparison.operator?.startsWith('>');
  const measure = isLimitOnRight ? left : right;
  const limit = isLimitOnRight ? right : left;
  // `len(history) > 1` only keeps the loop from emptying the list.
  return /^[0-2]$/.test(limit.text) ? undefined : { comparison, measure, limit };
}
