import type { VNode } from 'preact';
import { count } from '../../src/core/base/format';
import type { TurnRow } from '../../src/core/view/overview';
import { fills, thinned } from '../fills';
import { send } from '../host';

const MOST_BARS = 90;

/** The turn list offers the same turns to the keyboard. */
export function Chart({ turns, selected }: { turns: TurnRow[]; selected: number | null }): VNode {
  const own = turns.filter(({ thread, lost }) => thread !== 'side' || lost > 0);
  const bars = thinned(own.length ? own : turns, MOST_BARS);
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
