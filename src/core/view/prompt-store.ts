// Collects the prompts of a report as lists of pieces. A turn costs what is new in its history.
import { Layout } from '../parts/layout';
import type { MessageSizes } from '../parts/message-sizes';
import type { Segment } from '../parts/part';
import type { Turn } from '../turns/turn';
import { marksOf, PartTable, textOfBlock, textOfHeadSegment, type PieceText, type TurnMarks } from './map-layout';
import { addPieces, NO_PIECE, type PieceNode, type StoredPiece } from './map-pieces';

export interface StoredPrompt extends TurnMarks {
  /** The last piece of each list, in `pieces`. */
  head: number;
  messages: number;
}

export class PromptStore {
  readonly table = new PartTable();
  readonly pieces: PieceNode[] = [];
  readonly texts: PieceText[] = [];
  private readonly textNumbers = new Map<string, number>();
  private readonly added = new Map<number, { stored: StoredPrompt; messages: MessageSizes }>();

  constructor(private readonly hasText: boolean) {}

  add(turn: Turn): StoredPrompt {
    const { head, messages } = new Layout(turn);
    const similar = this.added.get(turn.parent?.n ?? turn.n - 1);
    const shared = similar ? messages.sharedLength(similar.messages) : 0;
    const replaced = similar ? similar.messages.history.length - shared : 0;
    const headPieces = this.piecesOf(head, () => head.map(textOfHeadSegment));
    const newPieces = this.piecesOf(messages.segments(shared), () => messages.history.slice(shared).map(textOfBlock));
    const stored = {
      ...marksOf(turn, head),
      head: addPieces(this.pieces, headPieces, similar?.stored.head ?? NO_PIECE),
      messages: addPieces(this.pieces, newPieces, similar?.stored.messages ?? NO_PIECE, replaced),
    };
    this.added.set(turn.n, { stored, messages });
    return stored;
  }

  private piecesOf(segments: Segment[], getTexts: () => (PieceText | null)[]): StoredPiece[] {
    const texts = this.hasText ? getTexts() : [];
    return this.table.sized(segments).map(([part, size], index) => [part, size, this.numberOf(texts[index])]);
  }

  private numberOf(piece: PieceText | null | undefined): number | null {
    if (!piece) return null;
    const number = this.textNumbers.get(piece.text) ?? this.texts.length;
    this.textNumbers.set(piece.text, number);
    this.texts[number] = piece;
    return number;
  }
}
