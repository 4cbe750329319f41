import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const SPARE_ROWS = 10;

/** What the list needs to know of a row. One without a `key` cannot be chosen. */
export interface Keyed {
  key?: string;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  height: number;
  /** The key of the selected row, which is scrolled into view when it changes. */
  selected: string | undefined;
  /** It opens at its end, and stays there while new rows come in. */
  followsEnd?: boolean;
  attributesOf: (row: Row) => { class: string; title: string };
  onActivate: (row: Row) => void;
  children: (row: Row) => ComponentChildren;
}

/** A list box that draws only the rows in view. */
export function List<Row extends Keyed>(props: Props<Row>): VNode {
  const { label, rows, height, selected, followsEnd = false, attributesOf, onActivate, children } = props;
  const [top, setTop] = useState(0);
  const [activeKey, setActiveKey] = useState<string>();
  const box = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(followsEnd);
  const indexOf = (key: string | undefined): number => (key ? rows.findIndex((row) => row.key === key) : -1);
  const active = indexOf(activeKey);

  const moveTo = (index: number): void => {
    const list = box.current;
    if (!list || !rows[index]) return;
    setActiveKey(rows[index].key);
    list.scrollTop = Math.min(Math.max(list.scrollTop, (index + 1) * height - list.clientHeight), index * height);
    isAtEnd.current = followsEnd && index === rows.length - 1;
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, altKey, ctrlKey, metaKey } = event;
    const page = Math.floor((box.current?.clientHeight ?? 0) / height);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: Infinity, Home: -Infinity }[key];
    if (altKey || ctrlKey || metaKey || (step === undefined && key !== 'Enter' && key !== ' ')) return;
    event.preventDefault();
    if (step === undefined) return rows[active] && onActivate(rows[active]);
    // With no row active yet, the keys start from the edge of what is in view.
    const firstInView = Math.ceil(top / height);
    const from = active >= 0 ? active : step > 0 ? firstInView - 1 : Math.min(firstInView + page + 1, rows.length);
    const wanted = Math.max(0, Math.min(rows.length - 1, from + step));
    const after = rows.findIndex((row, i) => i >= wanted && row.key);
    const before = rows.findLastIndex((row, i) => i <= wanted && row.key);
    moveTo((step > 0 && after >= 0) || before < 0 ? after : before);
  };

  const stayAtEnd = (): void => {
    if (box.current && isAtEnd.current) box.current.scrollTop = box.current.scrollHeight;
  };
  useLayoutEffect(stayAtEnd, [rows.at(-1)?.key]);
  useLayoutEffect(() => {
    // The list gets shorter as findings above it fill in.
    const observer = new ResizeObserver(stayAtEnd);
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => moveTo(indexOf(selected)), [selected]);

  const first = Math.max(0, Math.floor(top / height) - SPARE_ROWS);
  const shown = rows.slice(first, first + Math.ceil(window.screen.height / height) + 2 * SPARE_ROWS);
  return (
    <div
      ref={box}
      class="scroll list"
      role="listbox"
      aria-label={label}
      aria-activedescendant={active < 0 ? undefined : `row-${active}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
        isAtEnd.current = followsEnd && scrollTop + clientHeight >= scrollHeight - height;
        setTop(scrollTop);
      }}
    >
      <div style={{ height: `${rows.length * height}px`, paddingTop: `${first * height}px` }}>
        {shown.map((row, i) => {
          const attributes = attributesOf(row);
          return (
            <div
              {...attributes}
              key={first + i}
              id={`row-${first + i}`}
              class={`row ${attributes.class}${first + i === active ? ' active' : ''}`}
              style={{ height: `${height}px` }}
              role={row.key ? 'option' : 'presentation'}
              aria-selected={row.key ? row.key === selected : undefined}
              onClick={() => {
                setActiveKey(row.key ?? activeKey);
                onActivate(row);
              }}
            >
              {children(row)}
            </div>
          );
        })}
      </div>
    </div>
  );
}
