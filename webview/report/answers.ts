// Answers the map's questions from what a report holds.
import { patternOf } from '../../src/core/view/labels';
import type { MapAnswers } from '../../src/core/view/map-answers';
import type { Sized, TurnLayout } from '../../src/core/view/map-layout';
import { piecesUpTo } from '../../src/core/view/map-pieces';
import type { MapReport, StoredTurn } from '../../src/core/view/map-report';

export function reportAnswers(report: MapReport, scope: MapReport['scopes'][number]): MapAnswers {
  const { pieces, texts, parts, turns } = report;
  const stored = (n: number): StoredTurn => report.stored[n] as StoredTurn;
  const sized = (last: number): Sized[] => piecesUpTo(pieces, last).map(([part, size]) => [part, size]);
  const layoutOf = ({ n, head, messages, mismatch, breakpoints, lostSpans }: StoredTurn): TurnLayout => {
    return { n, head: sized(head), messages: sized(messages), mismatch, breakpoints, lostSpans };
  };
  const textNumbers = ({ head, messages }: StoredTurn): (number | null)[] =>
    [...piecesUpTo(pieces, head), ...piecesUpTo(pieces, messages)].map(([, , text]) => text);

  return {
    ranking: () => scope.ranking,
    headEnds: () => Object.fromEntries(turns.map(({ n }) => [n, stored(n).headEnd])),
    layouts: (numbers) => ({ parts, turns: numbers.map((n) => layoutOf(stored(n))) }),
    texts: (n) => textNumbers(stored(n)).map((text) => (text === null ? null : (texts[text] ?? null))),
    detail: ({ turn }) => stored(turn).detail,
    diff: ({ turn }) => stored(turn).diff ?? null,
    chunks: () => ({}),
    find(text) {
      const pattern = patternOf(text);
      const matches = texts.map((candidate) => candidate.text.search(pattern) >= 0);
      // Each node counts the pieces up to it that hold the text. A turn matches where it has more than the one before.
      const counts: number[] = [];
      for (const [previous, , , own] of pieces)
        counts.push((counts[previous] ?? 0) + (own !== null && matches[own] ? 1 : 0));
      const countAt = (turn: StoredTurn | undefined): number =>
        turn ? (counts[turn.head] ?? 0) + (counts[turn.messages] ?? 0) : 0;
      const gains = (turn: StoredTurn): boolean => countAt(turn) > countAt(report.stored[turn.detail.against ?? 0]);
      return turns.map(({ n }) => n).filter((n) => gains(stored(n)));
    },
  };
}
