import type { VNode } from 'preact';
import { dollars, percent, plural } from '../../src/core/base/format';
import type { ToChooser } from '../../src/editor/messages';
import type { ChoiceView } from '../../src/api/editor/choice-view';
import type { RunProgress } from '../../src/trial/options';
import { Checkbox } from '../controls';
import { send } from '../host';
import { Icon } from '../icon';
import { Progress, turnsDone } from '../trial/progress';
import { hasFigures, isProof, missesOf, State } from '../trial/states';
import { Size } from './diff';

const COLUMNS = ['Fix', 'Lines', 'The model loses', 'Saves', 'Tried on your agent'];

export function Rows({ page, choices }: { page: ToChooser; choices: ChoiceView[] }): VNode {
  const move = (event: KeyboardEvent): void => {
    const rows = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>('.choice')];
    const at = rows.findIndex((row) => row.contains(event.target as Node));
    const places: Record<string, number> = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: rows.length - 1 };
    const place = places[event.key];
    if (place === undefined) return;
    event.preventDefault();
    rows[place]?.focus();
  };
  const hasTicks = page.trial.step === 'consent' && choices.length > 1;
  return (
    <div class="choices" role="grid" aria-label="Fixes" onKeyDown={move}>
      <div class="columns small dim" role="row">
        {COLUMNS.map((name) => (
          <span key={name} role="columnheader">
            {name}
          </span>
        ))}
      </div>
      {choices.map((choice) => (
        <Row key={choice.id} page={page} choice={choice} hasTick={hasTicks} />
      ))}
    </div>
  );
}

function Row({ page, choice, hasTick }: { page: ToChooser; choice: ChoiceView; hasTick: boolean }): VNode {
  const { id, title, loss, diffs, isRecommended } = choice;
  const isSelected = id === page.selected;
  const select = (): void => send({ type: 'select', choice: id });
  const openOnEnter = ({ key, target, currentTarget }: KeyboardEvent): void => {
    if (key === 'Enter' && target === currentTarget) send({ type: 'openDiff', choice: id });
  };
  return (
    <div
      class="choice"
      role="row"
      aria-selected={isSelected}
      tabIndex={isSelected ? 0 : -1}
      onFocus={select}
      onKeyDown={openOnEnter}
    >
      <div class="name" role="gridcell">
        {hasTick && (
          <Checkbox
            label={`Try: ${title}`}
            isChecked={page.ticked.includes(id)}
            onChange={(isTicked) => send({ type: 'tick', choice: id, isTicked })}
          />
        )}
        <p>
          <b>{title}</b> {isRecommended && <span class="badge">Recommended</span>}{' '}
          {id === page.applied && <span class="badge">Applied</span>}
        </p>
      </div>
      <div class="size" role="gridcell">
        <Size added={choice.addedLines} removed={choice.removedLines} />
        {!loss && <span class="narrow dim"> · loses nothing</span>}
        <p class="more dim">{plural(diffs.length, 'file')}</p>
      </div>
      <div class={loss ? 'loss' : 'loss is-none'} role="gridcell">
        {loss && <Icon name="warning" class="is-uncached" />}
        <span>{loss ?? 'Nothing'}</span>
      </div>
      <div class="saving figure" role="gridcell">
        <Saving {...choice} />
      </div>
      <div class="result" role="gridcell">
        <Result choice={choice} run={page.trial.step === 'running' ? page.trial.run : null} />
      </div>
    </div>
  );
}

function Saving({ outcome, predictedSaving }: ChoiceView): VNode {
  const saves = <span class="narrow dim">saves </span>;
  if (!outcome && predictedSaving !== null) {
    return (
      <>
        {saves}
        <span class="dim">~{signedPercent(predictedSaving)}</span>
        <p class="more dim">predicted</p>
      </>
    );
  }
  if (!outcome || !hasFigures(outcome)) return <span class="wide dim">Unknown</span>;
  const { saving, before, after } = outcome;
  const usd = before.inputUsd === null || after.inputUsd === null ? null : before.inputUsd - after.inputUsd;
  return (
    <>
      {saves}
      <b class={outcome.state === 'costs-more' ? 'is-bad' : ''}>{signedPercent(saving)}</b>
      {usd !== null && <p class="more dim">{usd < 0 ? `${dollars(-usd)} more` : dollars(usd)}</p>}
    </>
  );
}

function signedPercent(share: number): string {
  const rounded = Math.round(share * 100);
  return rounded < 0 ? `−${-rounded}%` : percent(Math.max(0, share));
}

function Result({ choice: { state, outcome }, run }: { choice: ChoiceView; run: RunProgress | null }): VNode {
  const ownRun = state === 'running' ? run : null;
  const detail = outcome && (isProof(state) ? missesOf(outcome) : outcome.message);
  return (
    <>
      <p>
        <State state={state} /> {ownRun && <span class="wide figure">{turnsDone(ownRun)}</span>}
      </p>
      {ownRun && <Progress run={ownRun} />}
      {detail && (
        <p class="more dim cut" title={detail}>
          {detail}
        </p>
      )}
    </>
  );
}
