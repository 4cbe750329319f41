// What the map asks of a log as the user looks around in it.
import type { Chunk } from '../diff/token-diff';
import { layerEnds } from '../parts/layout';
import type { Ranking } from '../parts/part';
import { callCounts, rankParts } from '../parts/ranking';
import type { Session } from '../session';
import type { Turn } from '../turns/turn';
import { blockChunks, diffView, type DiffView } from './diff-view';
import { detailOf, type TurnDetail } from './map-detail';
import { layoutOf, PartTable, textsOf, type Layouts, type PieceText } from './map-layout';
import { pairOf, type Pair } from './pair';
import type { Scope } from './scope';
import { sightingsOf } from './search';

/** A turn, and the one to compare it with if that is not the one before. */
export interface Compared {
  turn: number;
  against?: number;
}

export interface MapAnswers {
  ranking(): Ranking;
  /** The token at which each turn's messages start, by its number. */
  headEnds(): Record<number, number>;
  layouts(turns: number[]): Layouts;
  texts(turn: number): (PieceText | null)[];
  detail(compared: Compared): TurnDetail;
  /** Null where a report has left the diff out. */
  diff(compared: Compared): DiffView | null;
  chunks(compared: Compared, blocks: number[]): Record<number, Chunk[]>;
  /** The turns at which a text enters the prompt. */
  find(text: string): number[];
}

export function mapAnswers(session: Session, scope: Scope): MapAnswers {
  const all = session.turns();
  const pair = ({ turn, against }: Compared): Pair => pairOf(session, turn, against, scope.allFindings);
  const turnAt = (n: number): Turn => pair({ turn: n }).later;
  return {
    ranking: () => rankParts(scope.turns, callCounts(all)),
    headEnds: () => Object.fromEntries(scope.turns.map((turn) => [turn.n, Math.round(layerEnds(turn).system)])),
    layouts(numbers) {
      const table = new PartTable();
      const turns = numbers.map((n) => layoutOf(turnAt(n), table));
      return { parts: table.parts, turns };
    },
    texts: (n) => textsOf(turnAt(n)),
    detail: (compared) => detailOf(pair(compared)),
    diff: (compared) => diffView(pair(compared)),
    chunks: (compared, blocks) => blockChunks(pair(compared), blocks),
    find: (text) =>
      sightingsOf(text, all)
        .filter(({ event }) => event !== 'disappears')
        .map(({ turn }) => turn.n),
  };
}
