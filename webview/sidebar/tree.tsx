import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';

/** Rows this many pixels above and below the view are drawn too. */
const SPARE_HEIGHT = 200;

export interface TreeRow {
  key: string;
  height: number;
  /** A line between rows, which the keys pass over. */
  isDivider?: boolean;
  /** Set on a row that folds. */
  isExpanded?: boolean;
  /** The key of the row that this one folds into. */
  parent?: string;
}

export interface RowAttributes {
  class: string;
  /** The hover. */
  title: string;
  'aria-label'?: string;
  [data: `data-${string}`]: number;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  /** The key of the selected row, which is scrolled into view when it changes. */
  selected: string | undefined;
  /** It opens at its end, and stays there while new rows come in, unless that would hide the selected one. */
  followsEnd?: boolean;
  attributesOf: (row: Row) => RowAttributes;
  /** The keys have moved to a row. */
  onMove?: (row: Row) => void;
  onEnter: (row: Row) => void;
  /** Without it, a click does what Enter does. */
  onClick?: (row: Row, event: MouseEvent) => void;
  onFold?: (row: Row, isExpanded: boolean) => void;
  children: (row: Row) => ComponentChildren;
}

/** A tree of two levels that draws only the rows in view. It keeps the focus itself, so a row can go without losing it. */
export function Tree<Row extends TreeRow>(props: Props<Row>): VNode {
  const { label, rows, selected, followsEnd = false, attributesOf, onMove, onEnter, onClick, onFold, children } = props;
  const [scrollTop, setScrollTop] = useState(0);
  const [cursorKey, setCursorKey] = useState<string>();
  const box = useRef<HTMLDivElement>(null);
  const isAtEnd = useRef(followsEnd);
  const tops = useMemo(() => topsOf(rows), [rows]);
  const indexOf = (key: string | undefined): number => rows.findIndex((row) => row.key === key);
  const cursor = indexOf(cursorKey);
  const selectedTop = useRef<number | undefined>(undefined);
  selectedTop.current = tops[indexOf(selected)];
  const idOf = (index: number): string => `${label.replaceAll(' ', '-')}-${index}`;

  const reveal = (index: number): void => {
    const list = box.current;
    const row = rows[index];
    const top = tops[index];
    if (!list || !row || top === undefined) return;
    setCursorKey(row.key);
    list.scrollTop = Math.min(Math.max(list.scrollTop, top + row.height - list.clientHeight), top);
    isAtEnd.current = followsEnd && isScrolledToEnd(list);
  };
  const moveTo = (index: number): void => {
    reveal(index);
    if (rows[index]) onMove?.(rows[index]);
  };
  const fold = (row: Row, isExpanded: boolean): void => {
    isAtEnd.current = false;
    onFold?.(row, isExpanded);
  };
  const activate = (row: Row): void => (row.isExpanded === undefined ? onEnter(row) : fold(row, !row.isExpanded));

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const row = rows[cursor];
    const target = targetOf(event.key, cursor, tops, scrollTop, box.current?.clientHeight ?? 0);
    if (target !== undefined) moveTo(nearestStop(rows, target, target >= cursor));
    else if (!row) return;
    else if (event.key === 'Enter' || event.key === ' ') activate(row);
    else if (event.key === 'ArrowRight' && row.isExpanded === false) fold(row, true);
    else if (event.key === 'ArrowRight' && row.isExpanded) moveTo(nearestStop(rows, cursor + 1, true));
    else if (event.key === 'ArrowLeft' && row.isExpanded) fold(row, false);
    else if (event.key === 'ArrowLeft' && row.parent) moveTo(indexOf(row.parent));
    else return;
    event.preventDefault();
  };

  const stayAtEnd = (): void => {
    const list = box.current;
    if (!list || !isAtEnd.current) return;
    const top = selectedTop.current;
    const isSelectionInView = top !== undefined && top >= list.scrollTop;
    list.scrollTop = isSelectionInView ? top : list.scrollHeight;
  };
  useLayoutEffect(stayAtEnd, [tops.at(-1), rows.at(-1)?.key]);
  useLayoutEffect(() => {
    // The list gets shorter as the sections beside it fill in.
    const observer = new ResizeObserver(stayAtEnd);
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => reveal(indexOf(selected)), [selected]);

  const first = indexAt(tops, scrollTop - SPARE_HEIGHT);
  const last = indexAt(tops, scrollTop + window.screen.height + SPARE_HEIGHT);
  return (
    <div
      ref={box}
      class="scroll tree"
      role="tree"
      aria-label={label}
      aria-activedescendant={cursor >= first && cursor <= last ? idOf(cursor) : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onFocus={({ currentTarget }) => {
        const isByKeyboard = currentTarget.matches(':focus-visible');
        if (cursor < 0 && isByKeyboard) setCursorKey(rows[nearestStop(rows, indexAt(tops, scrollTop), true)]?.key);
      }}
      onScroll={({ currentTarget: list }) => {
        isAtEnd.current = followsEnd && isScrolledToEnd(list);
        setScrollTop(list.scrollTop);
      }}
    >
      <div style={{ height: `${tops.at(-1)}px`, paddingTop: `${tops[first]}px` }}>
        {rows.slice(first, last + 1).map((row, offset) => {
          const attributes = attributesOf(row);
          const click = (event: MouseEvent): void => {
            setCursorKey(row.key);
            if (onClick && row.isExpanded === undefined) onClick(row, event);
            else activate(row);
          };
          return (
            <div
              {...attributes}
              key={row.key}
              id={idOf(first + offset)}
              class={`row ${attributes.class}${row.key === cursorKey ? ' has-cursor' : ''}`}
              style={{ height: `${row.height}px` }}
              {...roleOf(row, row.key === selected)}
              onClick={row.isDivider ? undefined : click}
            >
              {children(row)}
            </div>
          );
        })}
      </div>
    </div>
  );
}

function roleOf({ isDivider, parent, isExpanded }: TreeRow, isSelected: boolean): Record<string, unknown> {
  if (isDivider) return { role: 'presentation' };
  return { role: 'treeitem', 'aria-level': parent ? 2 : 1, 'aria-expanded': isExpanded, 'aria-selected': isSelected };
}

function isScrolledToEnd({ scrollTop, clientHeight, scrollHeight }: HTMLElement): boolean {
  return scrollTop + clientHeight >= scrollHeight - 1;
}

/** Where each row starts, and last where the list ends. */
function topsOf(rows: TreeRow[]): number[] {
  const tops = [0];
  for (const { height } of rows) tops.push((tops.at(-1) ?? 0) + height);
  return tops;
}

/** The row at a height in the list, or the nearest one. */
function indexAt(tops: number[], y: number): number {
  const lastStarted = tops.findLastIndex((top) => top <= y);
  return Math.max(0, Math.min(lastStarted, tops.length - 2));
}

/** The row that a key leads to. With no cursor, the keys start from what is in view. */
function targetOf(key: string, cursor: number, tops: number[], scrollTop: number, page: number): number | undefined {
  const y = tops[cursor] ?? scrollTop;
  switch (key) {
    case 'ArrowDown':
      return cursor < 0 ? indexAt(tops, y) : cursor + 1;
    case 'ArrowUp':
      return cursor < 0 ? indexAt(tops, y + page - 1) : cursor - 1;
    case 'PageDown':
      return indexAt(tops, y + page);
    case 'PageUp':
      return indexAt(tops, y - page);
    case 'Home':
      return 0;
    case 'End':
      return tops.length - 2;
    default:
      return undefined;
  }
}

/** The first row from `index` on, forwards or backwards, that is no divider. */
function nearestStop(rows: TreeRow[], index: number, isForwards: boolean): number {
  const after = rows.findIndex((row, i) => i >= index && !row.isDivider);
  const before = rows.findLastIndex((row, i) => i <= index && !row.isDivider);
  return (isForwards && after >= 0) || before < 0 ? after : before;
}
