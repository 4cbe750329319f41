import type { TurnRow } from '../../src/core/view/overview';

type Tokens = Pick<TurnRow, 'prompt' | 'read' | 'written' | 'lost'>;

/** A prompt's tokens in cache order. What was lost is drawn over the writes and the plain input that paid for it. */
export function fillsOf({ prompt, read, written, lost }: Tokens): [fill: string, tokens: number][] {
  const fresh = Math.max(0, written - lost);
  return [
    ['read', read],
    ['lost', lost],
    ['written', fresh],
    ['plain', Math.max(0, prompt - read - lost - fresh)],
  ];
}

/** Where turns outnumber the bars, each bar shows the turn of its stretch that lost the most. */
export function worstPerBar<Turn extends Tokens>(turns: Turn[], mostBars: number): Turn[] {
  const size = Math.ceil(turns.length / mostBars);
  return Array.from({ length: Math.ceil(turns.length / size) }, (_, i) =>
    turns.slice(i * size, (i + 1) * size).reduce((worst, turn) => (turn.lost >= worst.lost ? turn : worst)),
  );
}
