// Stores the pieces of many prompts, with what they share stored once. It imports no analysis, so a page can bundle it.

/** A part's number, a size, and a text's number or null. */
export type StoredPiece = [part: number, size: number, text: number | null];

/** A piece, and the number of the one before it in its list. */
export type PieceNode = [previous: number, ...piece: StoredPiece];

/** Stands for the empty list. */
export const NO_PIECE = -1;

/**
 * Adds a list, and gives the number of its last piece. It shares its start with the list that ends in `similar`.
 * With `replaced`, the new list is that one with `pieces` in place of only so many at its end.
 */
export function addPieces(nodes: PieceNode[], pieces: StoredPiece[], similar: number, replaced = Infinity): number {
  const known = numbersUpTo(nodes, similar, replaced);
  let last = known[0] === undefined ? similar : previousOf(nodes, known[0]);
  for (const [index, [part, size, text]] of pieces.entries()) {
    const number = known[index] ?? NO_PIECE;
    const node: PieceNode = [last, part, size, text];
    if (nodes[number]?.every((value, field) => value === node[field])) {
      last = number;
    } else {
      nodes.push(node);
      last = nodes.length - 1;
    }
  }
  return last;
}

export function piecesUpTo(nodes: PieceNode[], last: number): StoredPiece[] {
  return numbersUpTo(nodes, last).map((number) => (nodes[number] as PieceNode).slice(1) as StoredPiece);
}

function numbersUpTo(nodes: PieceNode[], last: number, most = Infinity): number[] {
  const numbers: number[] = [];
  for (let number = last; number !== NO_PIECE && numbers.length < most; number = previousOf(nodes, number)) {
    numbers.push(number);
  }
  return numbers.reverse();
}

function previousOf(nodes: PieceNode[], number: number): number {
  return (nodes[number] as PieceNode)[0];
}
