import { cutPoint } from '../base/graphemes';
import { hunks } from './hunks';
import { commonPrefix, commonSuffix, lines, lineStarts } from './text';
import { tokenCount, tokenise } from './tokens';

/** One token, or with `plain` a stretch whose token boundaries are not shown. */
export interface TokenText {
  text: string;
  changed?: boolean;
  plain?: boolean;
  /** The two texts first differ in this token. It is empty where one side only lacks something. */
  first?: boolean;
}

export type Chunk = { equal: string; tokens: number } | { before: TokenText[]; after: TokenText[] };

type Range = [start: number, end: number];

/** Characters of a long line that stay beside a change. */
const BESIDE = 160;
/** Characters of changed text that are cut into tokens, for each side of one block. */
const BUDGET = 10_000;
/** Below this share of equal tokens, matches are chance, and marking them only makes the text harder to read. */
const LEAST_EQUAL = 0.3;

/** Aligns lines first, then the tokens within the lines that differ. */
export function tokenDiff(before: string, after: string, cut = tokenise): Chunk[] {
  const old = lines(before);
  const fresh = lines(after);
  const oldStarts = lineStarts(old);
  const starts = lineStarts(fresh);
  const mismatch = commonPrefix(before, after);
  const chunks: Chunk[] = [];
  const addEqual = (equal: string): void => {
    if (equal) chunks.push({ equal, tokens: tokenCount(equal) });
  };
  let done = 0;
  let budget = BUDGET;
  for (const hunk of hunks(old, fresh)) {
    const [a, b] = narrowed(
      before,
      hunk.before.map((i) => oldStarts[i]) as Range,
      after,
      hunk.after.map((i) => starts[i]) as Range,
    );
    addEqual(after.slice(done, b[0]));
    const sides = { before: pieces(before, a, budget, cut), after: pieces(after, b, budget, cut) };
    markChanged(sides.before, sides.after);
    if (budget === BUDGET) {
      markFirst(sides.before, mismatch - a[0]);
      markFirst(sides.after, mismatch - b[0]);
    }
    chunks.push(sides);
    done = b[1];
    budget = Math.max(0, budget - Math.max(a[1] - a[0], b[1] - b[0]));
  }
  addEqual(after.slice(done));
  return chunks;
}

/** Leaves out the far ends of a long line. */
function narrowed(before: string, a: Range, after: string, b: Range): [Range, Range] {
  const old = before.slice(...a);
  const fresh = after.slice(...b);
  const prefix = commonPrefix(old, fresh);
  const suffix = commonSuffix(old, fresh, prefix);
  const head = prefix > 2 * BESIDE ? cutPoint(fresh, prefix - BESIDE) : 0;
  const tail = suffix > 2 * BESIDE ? fresh.length - cutPoint(fresh, fresh.length - suffix + BESIDE) : 0;
  return [
    [a[0] + head, a[1] - tail],
    [b[0] + head, b[1] - tail],
  ];
}

function pieces(text: string, [start, end]: Range, budget: number, cut: typeof tokenise): TokenText[] {
  // Tokens cross line ends, so the text around the range is cut too, and gives the boundaries of the whole.
  const from = cutPoint(text, start - BESIDE);
  const limit = Math.min(end, start + budget);
  const found: TokenText[] = [];
  let at = from;
  for (const token of limit > start ? cut(text.slice(from, limit + BESIDE)) : []) {
    if (at >= limit) break;
    const part = text.slice(Math.max(at, start), Math.min(at + token.length, end));
    if (at + token.length > start) found.push({ text: part });
    at += token.length;
  }
  const rest = text.slice(Math.max(at, start), end);
  return rest ? [...found, { text: rest, plain: true }] : found;
}

function markChanged(before: TokenText[], after: TokenText[]): void {
  const texts = (side: TokenText[]): string[] => side.map(({ text }) => text);
  const found = hunks(texts(before), texts(after));
  const changed = found.flatMap((hunk) => [...before.slice(...hunk.before), ...after.slice(...hunk.after)]);
  const total = before.length + after.length;
  const [first] = found;
  const isChance = first && total > 16 && total - changed.length < total * LEAST_EQUAL;
  for (const piece of isChance ? [...before.slice(first.before[0]), ...after.slice(first.after[0])] : changed)
    piece.changed = true;
}

function markFirst(side: TokenText[], offset: number): void {
  let index = 0;
  let end = 0;
  for (const { text } of side) {
    end += text.length;
    if (end > offset) break;
    index++;
  }
  const piece = side[index];
  if (piece?.changed) piece.first = true;
  else if (side.length) side.splice(index, 0, { text: '', changed: true, first: true });
}
