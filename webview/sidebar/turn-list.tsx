import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { count, percent, shortCount } from '../../src/core/format';
import { VERDICT_MARKS } from '../../src/core/view/labels';
import type { Overview, TurnRow } from '../../src/core/view/overview';
import { send } from '../host';
import { fills } from './chart';
import { rowsOf, type Row } from './rows';

const ROW_HEIGHT = 22;
const SPARE_ROWS = 10;

interface Props {
  turns: TurnRow[];
  conversations: Overview['conversations'];
  selected: number | null;
}

/** Draws only the rows in view, and stays at the end while new turns come in there. */
export function TurnList({ turns, conversations, selected }: Props): VNode {
  const [opened, setOpened] = useState(new Set<number>());
  const [top, setTop] = useState(0);
  const [active, setActive] = useState(-1);
  const rows = useMemo(() => rowsOf(turns, conversations, opened), [turns, opened]);
  const box = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(true);

  const moveTo = (index: number): void => {
    const list = box.current;
    if (!list || !rows[index]) return;
    setActive(index);
    list.scrollTop = Math.min(
      Math.max(list.scrollTop, (index + 1) * ROW_HEIGHT - list.clientHeight),
      index * ROW_HEIGHT,
    );
    isAtEnd.current = index === rows.length - 1;
  };
  const activate = (row: Row | undefined): void => {
    if (row?.kind === 'turn') send({ type: 'showTurn', turn: row.turn.n });
    if (row?.kind !== 'group') return;
    setOpened(new Set(row.isOpen ? [...opened].filter((id) => id !== row.id) : [...opened, row.id]));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const page = Math.floor((box.current?.clientHeight ?? 0) / ROW_HEIGHT);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: rows.length, Home: -rows.length }[
      event.key
    ];
    if (step === undefined && event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    if (step === undefined) return activate(rows[active]);
    let index = Math.max(0, Math.min(rows.length - 1, active + step));
    const direction = step > 0 || index === 0 ? 1 : -1;
    while (rows[index]?.kind === 'epoch' || rows[index]?.kind === 'heading') index += direction;
    moveTo(index);
  };

  const stayAtEnd = (): void => {
    if (box.current && isAtEnd.current) box.current.scrollTop = box.current.scrollHeight;
  };
  useLayoutEffect(stayAtEnd, [turns]);
  useLayoutEffect(() => {
    // The list gets shorter as findings above it fill in.
    const observer = new ResizeObserver(stayAtEnd);
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => moveTo(rows.findIndex((row) => row.kind === 'turn' && row.turn.n === selected)), [selected]);

  const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - SPARE_ROWS);
  const shown = rows.slice(first, first + Math.ceil(window.screen.height / ROW_HEIGHT) + 2 * SPARE_ROWS);
  return (
    <section class="turns">
      <h2 class="caps">Turns</h2>
      <div
        ref={box}
        class="scroll"
        role="listbox"
        aria-label="Turns"
        aria-activedescendant={active < 0 ? undefined : `row-${active}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
          isAtEnd.current = scrollTop + clientHeight >= scrollHeight - ROW_HEIGHT;
          setTop(scrollTop);
        }}
      >
        <div style={{ height: `${rows.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}>
          {shown.map((row, i) => (
            <div
              key={first + i}
              id={`row-${first + i}`}
              class={`row ${row.kind}${first + i === active ? ' active' : ''}`}
              role={row.kind === 'turn' || row.kind === 'group' ? 'option' : 'presentation'}
              aria-selected={row.kind === 'turn' ? row.turn.n === selected : undefined}
              data-turn={row.kind === 'turn' ? row.turn.n : undefined}
              title={row.kind === 'turn' ? describe(row.turn) : row.text}
              onClick={() => {
                setActive(first + i);
                activate(row);
              }}
            >
              <Cells row={row} />
            </div>
          ))}
        </div>
      </div>
    </section>
  );
}

function Cells({ row }: { row: Row }): VNode {
  if (row.kind === 'group') return <span class="cut">{`${row.isOpen ? '▾' : '▸'} ${row.text}`}</span>;
  if (row.kind !== 'turn') return <span class="cut">{row.text}</span>;
  const { n, verdict, thread, prompt, read, lost } = row.turn;
  const isAside = thread === 'side' && verdict === 'first';
  return (
    <>
      <span class="number figure dim">{n}</span>
      <span class={`verdict cut is-${isAside ? 'first' : verdict}`}>
        {thread !== 'main' && <span class="dim">↳ </span>}
        {isAside ? 'side call' : `${VERDICT_MARKS[verdict]} ${verdict}`}
        {thread !== 'main' && !isAside && <span class="dim"> {thread}</span>}
      </span>
      <span class="share">
        {fills(row.turn).map(([fill, tokens]) => (
          <i key={fill} class={`fill-${fill}`} style={{ flexGrow: tokens }} />
        ))}
      </span>
      <span class={lost ? 'amount figure is-bad' : 'amount figure dim'}>
        {verdict === 'failed' ? '' : lost ? `${shortCount(lost)} lost` : percent(prompt ? read / prompt : null)}
      </span>
    </>
  );
}

function describe({ n, verdict, thread, title, prompt, read, isBilled }: TurnRow): string {
  const cause = title ? `. ${title}` : '';
  return `Turn ${n}, ${thread}: ${verdict}${cause}. ${count(read)} of ${count(prompt)} tokens read (${isBilled ? 'billed' : 'estimated'}).`;
}
