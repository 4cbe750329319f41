import type { VNode } from 'preact';
import { count } from '../../src/core/base/format';
import type { TurnRow } from '../../src/core/view/overview';
import { send } from '../host';

const MOST_BARS = 90;

/** A prompt's tokens in cache order. What was lost is drawn over the writes and the plain input that paid for it. */
export function fills({ prompt, read, written, lost }: TurnRow): [fill: string, tokens: number][] {
  const fresh = Math.max(0, written - lost);
  return [
    ['read', read],
    ['lost', lost],
    ['written', fresh],
    ['plain', Math.max(0, prompt - read - lost - fresh)],
  ];
}

/** The turn list offers the same turns to the keyboard. */
export function Chart({ turns, selected }: { turns: TurnRow[]; selected: number | null }): VNode {
  const own = turns.filter(({ thread, lost }) => thread !== 'side' || lost > 0);
  const bars = thinned(own.length ? own : turns);
  const tallest = Math.max(1, ...bars.map(({ prompt }) => prompt));
  return (
    <div>
      <div
        class={bars.length > MOST_BARS / 2 ? 'chart dense' : 'chart'}
        role="img"
        aria-label="Tokens read, lost, written and plain, by turn"
      >
        {bars.map((turn) => (
          <div
            key={turn.n}
            class={turn.n === selected ? 'column selected' : 'column'}
            data-turn={turn.n}
            title={`Turn ${turn.n}: ${fills(turn)
              .map(([fill, tokens]) => `${count(tokens)} ${fill}`)
              .join(', ')}`}
            onClick={() => send({ type: 'showTurn', turn: turn.n })}
          >
            {fills(turn).map(([fill, tokens]) => (
              <i key={fill} class={`fill-${fill}`} style={{ height: `${(100 * tokens) / tallest}%` }} />
            ))}
          </div>
        ))}
      </div>
      <p class="legend">
        {['read', 'lost', 'written', 'plain'].map((fill) => (
          <span key={fill}>
            <i class={`key fill-${fill}`} />
            {fill}
          </span>
        ))}
      </p>
    </div>
  );
}

/** Where turns outnumber the bars, each bar shows the turn of its stretch that lost the most. */
function thinned(turns: TurnRow[]): TurnRow[] {
  const size = Math.ceil(turns.length / MOST_BARS);
  return Array.from({ length: Math.ceil(turns.length / size) }, (_, i) =>
    turns.slice(i * size, (i + 1) * size).reduce((worst, turn) => (turn.lost >= worst.lost ? turn : worst)),
  );
}
