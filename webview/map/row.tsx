import type { VNode } from 'preact';
import { dollars, plural, shortCount } from '../../src/core/base/format';
import { sumUsd } from '../../src/core/cache/cost';
import { defused } from '../../src/core/view/labels';
import { totalWaste, type Note, type TurnsRow } from '../../src/core/view/map-rows';
import { Icon } from '../trial/icon';
import { longestPrompt } from './bars';
import { FindingPlace } from './controls';
import { clockTime, fullTime, NOTE_ICONS, rowLabel, turnNumbers, verdictOf, VERDICTS, wasteFigure } from './words';

interface CellsProps {
  row: TurnsRow;
  /** Folds or unfolds the row's subagent. */
  onFold: () => void;
}

/** The text of a labelled row. Its bar is drawn over the empty cell. */
export function Cells({ row, onFold }: CellsProps): VNode {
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
      <span class={isTyped ? 'cell-label is-typed' : 'cell-label'} title={defused(text)}>
        {group === first.n ? (
          <span class="twistie" onClick={onFold}>
            <Icon name={turns.length > 1 ? 'chevron-right' : 'chevron-down'} />
          </span>
        ) : (
          <Icon name={icon} />
        )}
        <span class="cut">{defused(text)}</span>
      </span>
      <span class="cell-bar" />
      <span class="cell-tokens">{first.prompt > 0 && shortCount(longestPrompt(turns))}</span>
      <span class="cell-cost">{usd !== null && dollars(usd)}</span>
      <span class="cell-waste">{wasteFigure(totalWaste(turns))}</span>
    </>
  );
}

/** The cells of a row that has no room for text. */
export function BlankCells({ children }: { children?: VNode }): VNode {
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
      <span class="cut" title={defused(title)}>
        <b>
          {defused(title)}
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
