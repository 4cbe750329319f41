// Finds the piece of a system prompt or a tool that a fault lies in.
import { toolName } from '../apis/message';
import { render } from '../diff/render';
import type { Content } from '../model/block';
import type { CauseId } from '../model/evidence';
import type { Fault } from '../model/fault';
import type { Turn } from '../turns/turn';
import { cutterOf, type Piece } from './pieces';

/** One fault in one turn. */
export interface FaultInTurn {
  turn: Turn;
  fault: Fault;
}

const CHANGING_TEXT: CauseId[] = ['dynamic-value', 'system-changed', 'tool-edited'];

/** Whether a fault is changing text that a reminder could carry. One that only the provider reported has no text. */
export function canMoveToReminder({ cause, layer, change }: Pick<Fault, 'cause' | 'layer' | 'change'>): boolean {
  return CHANGING_TEXT.includes(cause) && (layer === 'system' || layer === 'tools') && change !== undefined;
}

/** The piece of each occurrence, as far as the versions that these occurrences show can tell it. */
export function piecesOf(occurrences: FaultInTurn[]): (Piece | undefined)[] {
  const sides = occurrences.map(({ turn, fault }) =>
    [turn, turn.parent ?? turn.sibling].map((one) => textsOf(one, fault)),
  );
  const cut = cutterOf(sides.flat());
  return occurrences.map(({ fault: { change } }, i) => {
    if (!change) return undefined;
    const [later = [], earlier = []] = sides[i] ?? [];
    const [contents, value] = change.after.trim() ? [later, change.after] : [earlier, change.before];
    for (const content of contents) {
      const start = render(content).indexOf(change.left + value);
      if (start < 0) continue;
      const leadingSpace = value.length - value.trimStart().length;
      return changingPieceFrom(cut(content).pieces, start + change.left.length + leadingSpace);
    }
    return undefined;
  });
}

function changingPieceFrom(pieces: Piece[], offset: number): Piece | undefined {
  let end = 0;
  for (const piece of pieces) {
    end += piece.text.length;
    if (end > offset && piece.changeKind !== 'fixed') return piece;
  }
  return undefined;
}

function textsOf(turn: Turn | null, { tools }: Fault): Content[] {
  const blocks = tools ? turn?.prompt.tools.filter((tool) => toolName(tool) === tools[0]) : turn?.prompt.system;
  return (blocks ?? []).map(({ content }) => content);
}
