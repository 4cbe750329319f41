import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { count } from '../../src/core/base/format';
import type { Overview, TurnRow } from '../../src/core/view/overview';
import { isMiss } from '../../src/core/view/steps';
import { send, useRemembered } from '../host';
import { IconButton } from '../icon';
import { isSet, matcherOf, NO_FILTER, type Filter } from './filter';
import { FilterBox } from './filter-box';
import { consume, isShortcut, shortcut } from './keys';
import { isFoldable, keyOfRun, keyOfTurn, rowsOf, runsOf, type Row, type Run } from './rows';
import { focusContent, Section, type Fold } from './section';
import { Tree } from './tree';
import { attributesOf, Cells, hasSecondLine } from './turn-cells';

const LINE_HEIGHT = 22;
const TWO_LINES_HEIGHT = 38;
/** So few turns fit in any sidebar, and their runs start unfolded. */
const FEW_TURNS = 8;

interface Props {
  overview: Overview;
  /** Tells one log from another. */
  log: string;
  fold: Fold;
  isLive: boolean;
  selected: number | null;
  onSelect: (turn: number) => void;
}

export function Turns({ overview, log, fold, isLive, selected, onSelect }: Props): VNode {
  const [toggled, setToggled] = useRemembered<Record<string, boolean>>('runs', log, {});
  const [shownFilter, setFilter] = useRemembered<Filter | null>('turn filter', log, null);
  const input = useRef<HTMLInputElement>(null);
  const filter = shownFilter ?? NO_FILTER;
  const runs = useMemo(() => runsIn(overview, filter, isLive), [overview, filter, isLive]);
  const isExpanded = (run: Run): boolean => toggled[keyOfRun(run)] ?? overview.turns.length <= FEW_TURNS;
  const rows = useMemo(
    () => rowsOf(runs, titlesIn(overview), isExpanded).map((row) => ({ ...row, height: heightOf(row, selected) })),
    [runs, JSON.stringify(toggled), selected],
  );

  const selectedRun = runs.find((run) => isFoldable(run) && run.turns.some(({ n }) => n === selected));
  const isSelectionFolded = selectedRun !== undefined && !isExpanded(selectedRun);
  // A turn that is selected elsewhere comes into view. The user may fold its run again.
  useLayoutEffect(() => {
    if (isSelectionFolded) setToggled({ ...toggled, [keyOfRun(selectedRun)]: true });
  }, [selected]);
  const selectedKey = isSelectionFolded ? keyOfRun(selectedRun) : keyOfTurn(selected ?? 0);

  const showFilter = (): void => {
    fold.setOpen(true);
    setFilter(filter);
    requestAnimationFrame(() => input.current?.select());
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const finding = overview.turns.find(({ n }) => n === selected)?.finding;
    if (isShortcut(event, 'f')) showFilter();
    else if (isShortcut(event, '.') && finding) send({ type: 'fix', finding });
    else if (event.key === 'Escape' && shownFilter) {
      focusContent(event.target as Element);
      setFilter(null);
    } else return;
    consume(event);
  };
  const onEnter = (row: Row): void => {
    if (row.kind === 'title') send({ type: 'choose', conversation: row.conversation });
    if (row.kind !== 'turn') return;
    onSelect(row.turn.n);
    send({ type: 'showTurn', turn: row.turn.n });
  };
  const onClick = (row: Row, { shiftKey }: MouseEvent): void => {
    if (row.kind !== 'turn') return onEnter(row);
    const { n } = row.turn;
    if (shiftKey && selected !== null && selected !== n) {
      return send({ type: 'showTurn', turn: Math.max(n, selected), against: Math.min(n, selected) });
    }
    onSelect(n);
    send({ type: 'explainTurn', turn: n });
  };
  const foldAll = (): void =>
    setToggled(Object.fromEntries(runs.filter(isFoldable).map((run) => [keyOfRun(run), false])));

  const total = count(overview.turns.length);
  return (
    <Section
      class="turns"
      title="Turns"
      fold={fold}
      count={isSet(filter) ? `${count(runs.length)} of ${total}` : total}
      onKeyDown={onKeyDown}
      actions={
        <>
          <span class="wide">
            <IconButton icon="search" label="Search the Prompts" onClick={() => send({ type: 'search' })} />
          </span>
          <IconButton
            icon={isSet(filter) ? 'filter-filled' : 'filter'}
            label={`Filter Turns (${shortcut('F')})`}
            isPressed={shownFilter !== null}
            onClick={() => (shownFilter ? setFilter(null) : showFilter())}
          />
          <IconButton icon="collapse-all" label="Fold All" onClick={foldAll} />
        </>
      }
    >
      {shownFilter && (
        <FilterBox
          label="Message, tool or cause"
          missesLabel="Misses"
          filter={filter}
          onChange={setFilter}
          input={input}
        />
      )}
      {rows.length === 0 && <p class="empty dim">No turn matches.</p>}
      <Tree
        label="Turns"
        rows={rows}
        selected={selectedKey}
        followsEnd
        attributesOf={attributesOf}
        onMove={(row) => row.kind === 'turn' && onSelect(row.turn.n)}
        onEnter={onEnter}
        onClick={onClick}
        onFold={({ key }, isOpen) => setToggled({ ...toggled, [key]: isOpen })}
      >
        {(row) => <Cells row={row} selected={selected} filter={filter} />}
      </Tree>
    </Section>
  );
}

/** Each conversation's turns stand together, and what a filter leaves does not fold. */
function runsIn({ turns }: Overview, filter: Filter, isLive: boolean): Run[] {
  const ordered = turns.toSorted((a, b) => a.conversation - b.conversation);
  if (!isSet(filter)) return runsOf(ordered, isLive ? turns.at(-1)?.n : undefined);
  const matches = matcherOf(filter);
  const isKept = (turn: TurnRow): boolean =>
    (!filter.hasMisses || isMiss(turn)) && matches([turn.label.text, turn.title, String(turn.n)]);
  return ordered.filter(isKept).map((turn) => ({ kind: 'single', turns: [turn] }));
}

function titlesIn({ chosen, conversations }: Overview): Map<number, string> {
  const titled = chosen === null && conversations.length > 1 ? conversations : [];
  return new Map(titled.map(({ id, title }) => [id, title]));
}

function heightOf(row: Row, selected: number | null): number {
  return row.kind === 'turn' && hasSecondLine(row, selected) ? TWO_LINES_HEIGHT : LINE_HEIGHT;
}
