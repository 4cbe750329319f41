// What each row of the turn list shows, and what it says on hover and aloud.
import type { VNode } from 'preact';
import { count, dollars, list, plural, shortCount } from '../../src/core/base/format';
import type { Thread } from '../../src/core/lineage/conversations';
import type { TurnEvent, TurnRow } from '../../src/core/view/overview';
import { isMiss } from '../../src/core/view/steps';
import { LABEL_ICONS, VERDICTS } from '../map/words';
import { Icon, Twisty } from '../icon';
import type { Filter } from './filter';
import { Marked } from './filter-box';
import type { Row, Run } from './rows';
import type { RowAttributes } from './tree';
import { clockTime, dotted, fullTime, hasWaste, sumOfWaste, wasteText } from './words';

const EVENT_ICONS: Record<TurnEvent['kind'], string> = {
  compaction: 'fold',
  pause: 'clockface',
  tools: 'tools',
  system: 'list-selection',
};

const THREADS: Record<Thread, string> = { main: '', subagent: 'Subagent', fork: 'Side request', side: 'Side request' };

/** A turn that went wrong says why on a second line. In a run, whose row says that, only the selected one does. */
export function hasSecondLine({ turn, parent }: Row & { kind: 'turn' }, selected: number | null): boolean {
  const isWrong = isMiss(turn) || hasWaste(turn) || turn.verdict === 'failed';
  return isWrong && (parent === undefined || turn.n === selected);
}

export function Cells({ row, selected, filter }: { row: Row; selected: number | null; filter: Filter }): VNode {
  switch (row.kind) {
    case 'title':
      return <b class="cut">{row.text}</b>;
    case 'event':
      return (
        <>
          <Icon name={EVENT_ICONS[row.event.kind]} />
          <span class="cut">{row.event.text}</span>
        </>
      );
    case 'run':
      return <RunCells run={row.run} isExpanded={row.isExpanded} />;
    case 'turn':
      return <TurnCells row={row} isTall={hasSecondLine(row, selected)} filter={filter} />;
  }
}

function TurnCells({ row, isTall, filter }: { row: Row & { kind: 'turn' }; isTall: boolean; filter: Filter }): VNode {
  const { turn, parent } = row;
  const verdict = isMiss(turn) ? 'miss' : turn.verdict;
  const thread = parent === undefined ? THREADS[turn.thread] : '';
  const isQuiet = thread !== '' || turn.label.kind !== 'message';
  const time = <span class="time small dim figure">{clockTime(turn.time)}</span>;
  return (
    <>
      <Icon
        name={VERDICTS[verdict].icon}
        class={verdict === 'miss' || verdict === 'failed' ? `is-${verdict}` : 'dim'}
      />
      <span class="number dim figure">{turn.n}</span>
      <div class="lines">
        <p class="line">
          {!thread && <Icon name={LABEL_ICONS[turn.label.kind]} class="kind dim" />}
          <span class="cut grow">
            {thread && <b>{thread}</b>}
            <span class={isQuiet ? 'dim' : ''}>
              {thread && ' · '}
              <Marked text={turn.label.text} filter={filter} />
            </span>
          </span>
          {!isTall && time}
          {isTall && hasWaste(turn) && <span class="figure is-bad">{wasteText(turn)}</span>}
        </p>
        {isTall && (
          <p class="line small dim">
            <span class="cut grow">
              <Marked text={dotted(parent === undefined && causeOf(turn), lossOf(turn))} filter={filter} />
            </span>
            {time}
          </p>
        )}
      </div>
    </>
  );
}

function RunCells({ run, isExpanded }: { run: Run; isExpanded: boolean }): VNode {
  const waste = sumOfWaste(run.turns);
  return (
    <>
      <Twisty isOpen={isExpanded} />
      <span class="number dim figure">{rangeOf(run)}</span>
      <span class="cut grow">
        <b>{nameOf(run)}</b>
        <span class="detail dim"> · {detailOf(run, isExpanded)}</span>
      </span>
      {hasWaste(waste) && <span class="figure is-bad">{wasteText(waste)}</span>}
    </>
  );
}

function rangeOf({ turns }: Run): string {
  return `${turns[0].n}–${turns.at(-1)?.n}`;
}

function nameOf({ kind, turns }: Run): string {
  if (kind === 'subagent') return 'Subagent';
  if (kind === 'misses') return `${count(turns.length)} ${isMiss(turns[0]) ? 'misses' : 'turns'}`;
  return plural(turns.length, kind === 'hits' ? 'hit' : 'side request');
}

function detailOf({ kind, turns }: Run, isExpanded: boolean): string {
  if (kind === 'misses') return causeOf(turns[0]);
  if (kind !== 'hits') return turns[0].label.text;
  const tools = new Set(turns.map(({ label }) => label.tool).filter((tool) => tool !== undefined));
  if (tools.size > 0 && !isExpanded) return list([...tools]);
  const growth = turns.reduce((sum, turn) => sum + turn.growth, 0);
  return `${growth < 0 ? '−' : '+'}${shortCount(Math.abs(growth))} tokens`;
}

function causeOf({ title, verdict }: TurnRow): string {
  return title ?? VERDICTS[verdict].words;
}

function lossOf({ lost, unreadWrite }: TurnRow): string {
  if (lost > 0) return `${shortCount(lost)} tokens lost`;
  return unreadWrite > 0 ? `${shortCount(unreadWrite)} tokens never read` : '';
}

export function attributesOf(row: Row): RowAttributes {
  switch (row.kind) {
    case 'title':
      return { class: 'title', title: `${row.text}\nClick to show only this conversation.` };
    case 'event':
      return { class: 'event small dim', title: row.event.text };
    case 'run': {
      const { turns } = row.run;
      const last = turns.at(-1) ?? turns[0];
      const title = describeRun(row.run);
      return { class: 'run', title, 'aria-label': title, 'data-first': turns[0].n, 'data-last': last.n };
    }
    case 'turn': {
      const title = describeTurn(row.turn);
      return { class: 'turn', title, 'aria-label': title, 'data-turn': row.turn.n };
    }
  }
}

function describeRun(run: Run): string {
  const waste = sumOfWaste(run.turns);
  return [
    dotted(`Turns ${rangeOf(run)}`, fullTime(run.turns[0].time)),
    dotted(nameOf(run), detailOf(run, false), hasWaste(waste) && `${wasteText(waste)} wasted`),
  ].join('\n');
}

function describeTurn(turn: TurnRow): string {
  const { n, thread, time, label, verdict, title, read, prompt, usd } = turn;
  const isJudged = verdict !== 'failed' && verdict !== 'unknown';
  const lines = [
    dotted(`Turn ${n}`, THREADS[thread], fullTime(time)),
    label.text,
    dotted(VERDICTS[verdict].words, title),
    isJudged && dotted(`${count(read)} of ${count(prompt)} tokens read from the cache`, lossOf(turn)),
    isJudged && dotted(Boolean(usd) && `Cost ${dollars(usd)}`, hasWaste(turn) && `${wasteText(turn)} wasted`),
  ];
  return lines.filter(Boolean).join('\n');
}
