// Stores the pieces of many prompts, with what they share stored once. It imports no analysis, so a page can bundle it.

/** A part's number, a size, and a text's number or null. */
export type StoredPiece = [part: number, size: number, text: number | null];

/** A piece, and the number of the one before it in its list. */
export type PieceNode = [previous: number, ...piece: StoredPiece];

/** Stands for the empty list. */
export const NO_PIECE = -1;

/** Adds a list, and gives the number of its last piece. It shares its start with the list that ends in `similar`. */
export function addPieces(nodes: PieceNode[], pieces: StoredPiece[], similar: number): number {
  const known = numbersUpTo(nodes, similar);
  let last = NO_PIECE;
  for (const [index, [part, size, text]] of pieces.entries()) {
    const number = known[index] ?? NO_PIECE;
    const node = nodes[number];
    if (node?.[0] === last && node[1] === part && node[2] === size && node[3] === text) {
      last = number;
    } else {
      nodes.push([last, part, size, text]);
      last = nodes.length - 1;
    }
  }
  return last;
}

export function piecesUpTo(nodes: PieceNode[], last: number): StoredPiece[] {
  return numbersUpTo(nodes, last).map((number) => (nodes[number] as PieceNode).slice(1) as StoredPiece);
}

function numbersUpTo(nodes: PieceNode[], last: number): number[] {
  const numbers: number[] = [];
  for (let number = last; number !== NO_PIECE; number = (nodes[number] as PieceNode)[0]) numbers.push(number);
  return numbers.reverse();
}
