import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { count, dollars, plural, shortCount } from '../../src/core/base/format';
import { sumUsd } from '../../src/core/cache/cost';
import { withControlsShown } from '../../src/core/view/labels';
import { totalWaste, type Note, type TurnsRow } from '../../src/core/view/map-rows';
import { Icon } from '../icon';
import { longestPrompt } from './bars';
import { FindingPlace } from './controls';
import { toggleGroup } from './row-keys';
import { useShared } from './shared';
import type { MapState } from './state';
import {
  clockTime,
  fullTime,
  NOTE_ICONS,
  rowLabel,
  spoken,
  turnNumbers,
  verdictOf,
  VERDICTS,
  wasteFigure,
} from './words';

interface Props {
  id: string;
  row: TurnsRow;
  state: MapState;
  isSelected: boolean;
  style: Record<string, string>;
  onClick: (event: MouseEvent) => void;
  onDblClick: () => void;
  onMouseMove: (event: MouseEvent) => void;
}

/** In compact rows, every so many have their number. */
const NUMBERED_ROWS = 10;

/** A row's text and its spoken label. Its bar is drawn over the empty cell. */
export function TurnRow({ row, state, isSelected, ...attributes }: Props): VNode {
  const { findings } = useShared().view;
  const [turn] = row.turns;
  const label = useMemo(() => spoken(row, findings), [row]);
  const cells = useMemo(() => {
    if (state.rowSize === 'labelled') return <Cells row={row} onFold={() => toggleGroup(state, turn.n)} />;
    return (
      <span class="cell-bar">{turn.n % NUMBERED_ROWS === 0 && <span class="row-number">{count(turn.n)}</span>}</span>
    );
  }, [row, state.rowSize]);
  return (
    <div
      {...attributes}
      class={turn.n === state.against ? 'map-row columns is-compared' : 'map-row columns'}
      role="option"
      aria-selected={isSelected}
      aria-label={label}
      data-turn={turn.n}
    >
      {cells}
    </div>
  );
}

function Cells({ row, onFold }: { row: TurnsRow; onFold: () => void }): VNode {
  const { turns, group } = row;
  const [first] = turns;
  const verdict = verdictOf(row);
  const { icon, text } = rowLabel(row);
  const usd = sumUsd(turns.map((turn) => turn.usd));
  const isTyped = first.thread === 'main' && first.label.kind === 'message';
  return (
    <>
      <span class={`cell-mark verdict-${verdict}`} title={VERDICTS[verdict].words}>
        <Icon name={VERDICTS[verdict].icon} />
      </span>
      <span class="cell-turn">{turnNumbers(row)}</span>
      <span class="cell-time" title={fullTime(first.time)}>
        {clockTime(first.time)}
      </span>
      <span class={isTyped ? 'cell-label is-typed' : 'cell-label'} title={withControlsShown(text)}>
        {group === first.n ? (
          <span class="twistie" onClick={onFold}>
            <Icon name={turns.length > 1 ? 'chevron-right' : 'chevron-down'} />
          </span>
        ) : (
          <Icon name={icon} />
        )}
        <span class="cut">{withControlsShown(text)}</span>
      </span>
      <span class="cell-bar" />
      <span class="cell-tokens">{first.prompt > 0 && shortCount(longestPrompt(turns))}</span>
      <span class="cell-cost">{usd !== null && dollars(usd)}</span>
      <span class="cell-waste">{wasteFigure(totalWaste(turns))}</span>
    </>
  );
}

/** Puts something in the column of the bars. */
export function BlankCells({ children }: { children: VNode }): VNode {
  return (
    <>
      <span class="cell-mark" />
      <span class="cell-turn" />
      <span class="cell-time" />
      <span class="cell-label" />
      <span class="cell-bar">{children}</span>
      <span class="cell-tokens" />
      <span class="cell-cost" />
      <span class="cell-waste" />
    </>
  );
}

export function NoteLine({ note }: { note: Note }): VNode {
  const { kind, title, detail, finding, misses } = note;
  const facts = kind === 'finding' ? [plural(misses.length, 'turn'), wasteFigure(totalWaste(misses))] : [];
  return (
    <>
      <span class={misses.length > 0 ? 'cell-mark is-warning' : 'cell-mark'}>
        <Icon name={NOTE_ICONS[kind]} />
      </span>
      <span class="cut" title={withControlsShown(title)}>
        <b>
          {withControlsShown(title)}
          {detail && ':'}
        </b>{' '}
        {detail}
        <span class="dim">{facts.filter(Boolean).map((fact) => ` · ${fact}`)}</span>
      </span>
      {finding !== undefined && <FindingPlace finding={finding} />}
      <span class="note-rule" />
    </>
  );
}
