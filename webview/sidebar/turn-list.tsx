import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { count, dollars, shortCount } from '../../src/core/base/format';
import { VERDICT_MARKS } from '../../src/core/view/labels';
import type { Overview, TurnRow } from '../../src/core/view/overview';
import { isMiss } from '../../src/core/view/steps';
import { Dropdown } from '../controls';
import { send, useRemembered } from '../host';
import { fills } from '../fills';
import { List } from './list';
import { rowsOf, type Row } from './rows';

const ROW_HEIGHT = 22;

interface Props {
  overview: Overview;
  log: string;
  selected: number | null;
}

export function TurnList({ overview, log, selected }: Props): VNode {
  const { chosen, conversations, findings } = overview;
  const [toggled, setToggled] = useRemembered<Record<number, boolean>>('groups', log, {});
  const [wanted, setFilter] = useRemembered('filter', log, 'all');
  const causes = [...new Map(findings.toReversed().map(({ cause, title }) => [cause, title]))].reverse();
  const options: [string, string][] = [
    ['all', 'All turns'],
    ['misses', 'Misses'],
    ...causes.map(([cause, title]): [string, string] => [
      cause,
      findings.every((one) => one.cause !== cause || one.title === title) ? title : cause,
    ]),
  ];
  const filter = options.some(([value]) => value === wanted) ? wanted : 'all';
  const rows = useMemo(() => {
    const headings = chosen === null && conversations.length > 1 ? conversations : [];
    return rowsOf(filtered(overview, filter), headings, filter === 'all' ? { toggled, selected } : null);
  }, [overview, filter, JSON.stringify(toggled), selected]);

  const activate = (row: Row): void => {
    if (row.kind === 'turn') send({ type: 'showTurn', turn: row.turn.n });
    if (row.kind === 'heading') send({ type: 'choose', conversation: row.id });
    if (row.kind === 'group') setToggled({ ...toggled, [row.id]: !row.isOpen });
  };
  return (
    <>
      <div class="controls">
        <Dropdown key={options.join()} label="Filter" options={options} value={filter} onChange={setFilter} />
      </div>
      <p class="columns facts dim" aria-hidden>
        <span class="verdict" />
        <span class="share-name">cached</span>
        <span class="amount cost">cost</span>
        <span class="amount">wasted</span>
      </p>
      {rows.length === 0 && <p class="waiting dim">No turn missed.</p>}
      <List
        key={`${chosen} ${filter}`}
        label="Turns"
        rows={rows}
        height={ROW_HEIGHT}
        selected={selected === null ? undefined : `turn ${selected}`}
        followsEnd
        attributesOf={(row) =>
          row.kind === 'turn'
            ? { class: row.kind, title: describe(row.turn), 'data-turn': row.turn.n }
            : { class: row.kind, title: row.text }
        }
        onActivate={activate}
      >
        {(row) => <Cells row={row} />}
      </List>
    </>
  );
}

function filtered({ turns, findings }: Overview, filter: string): TurnRow[] {
  if (filter === 'all') return turns;
  if (filter === 'misses') return turns.filter(isMiss);
  const affected = new Set(findings.flatMap((finding) => (finding.cause === filter ? finding.turns : [])));
  return turns.filter(({ n }) => affected.has(n));
}

function Cells({ row }: { row: Row }): VNode {
  if (row.kind === 'group') return <span class="cut">{`${row.isOpen ? '▾' : '▸'} ${row.text}`}</span>;
  if (row.kind !== 'turn') return <span class="cut">{row.text}</span>;
  const { n, verdict, thread, lost, usd, wastedUsd } = row.turn;
  const isAside = thread === 'side' && verdict === 'first';
  return (
    <>
      <span class="number figure dim">{n}</span>
      <span class={`verdict cut is-${isAside ? 'first' : verdict}`}>
        {thread !== 'main' && <span class="dim">↳ </span>}
        {isAside ? 'side call' : `${VERDICT_MARKS[verdict]} ${verdict}`}
        {thread !== 'main' && !isAside && <span class="thread dim"> {thread}</span>}
      </span>
      <span class="share">
        {fills(row.turn).map(([fill, tokens]) => (
          <i key={fill} class={`fill-${fill}`} style={{ flexGrow: tokens }} />
        ))}
      </span>
      <span class="amount cost figure dim">{usd === null ? '?' : dollars(usd)}</span>
      <span class="amount figure is-bad">
        {lost > 0 && (wastedUsd === null ? `${shortCount(lost)} tok` : dollars(wastedUsd))}
      </span>
    </>
  );
}

function describe({ n, verdict, thread, title, prompt, read, lost, isBilled }: TurnRow): string {
  if (verdict === 'unknown') return `Turn ${n}, ${thread}: the log does not show what it read.`;
  const [cause, loss] = [title ? `. ${title}` : '', lost ? `, ${count(lost)} lost` : ''];
  return `Turn ${n}, ${thread}: ${verdict}${cause}. ${count(read)} of ${count(prompt)} tokens read${loss} (${isBilled ? 'billed' : 'estimated'}).`;
}
