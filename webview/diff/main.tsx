import { render, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chunk } from '../../src/core/diff/token-diff';
import type { BlockView } from '../../src/core/view/diff-view';
import { patternOf } from '../../src/core/view/labels';
import type { FindingExtras, ToDiffPanel } from '../../src/editor/messages';
import type { DiffPage } from '../../src/worker/protocol';
import '../base.css';
import { parsed, remembered, send, useHost, useRemembered } from '../host';
import { PrefixBar } from './bar';
import { centre } from './centre';
import './diff.css';
import { Explanation } from './explanation';
import { FindBar, FIRST_BLOCKS, type Found } from './find';
import { Layer, Params } from './layers';
import { Respelled } from './respelled';
import { Shown } from './shown';
import './text.css';
import { Toolbar } from './toolbar';

/** What the user has opened and closed on one page. */
interface Folds {
  isExpanded: boolean;
  blocks: Record<number, boolean>;
  names: string[];
}

const AS_IT_CAME: Folds = { isExpanded: false, blocks: {}, names: [] };

function DiffPanel(): VNode | null {
  const [page, setPage] = useState<DiffPage>();
  const [loaded, setLoaded] = useState<{ key: string; chunks: Record<number, Chunk[]> }>({ key: '', chunks: {} });
  const [extras, setExtras] = useState<Record<string, FindingExtras>>({});
  const [sentFrom, setSentFrom] = useState<string | null>(null);
  const [isSplit, setSplit] = useState(false);
  /** Null while the find bar is closed. */
  const [sought, setSought] = useState<string | null>(null);
  const [answer, setAnswer] = useState<Found>();
  const key = page?.key ?? '';
  const [folds, setFolds] = useRemembered('folds', key, AS_IT_CAME);
  const main = useRef<HTMLElement>(null);
  useHost((message: ToDiffPanel) => {
    switch (message.type) {
      case 'page':
        return setPage(parsed(message.page));
      case 'extras':
        return setExtras(message.extras);
      case 'sentFrom':
        return setSentFrom(message.place);
      case 'split':
        return setSplit(message.isSplit);
      case 'find':
        return setSought(message.text);
      case 'found':
        return setAnswer({ ...message, opened: FIRST_BLOCKS });
      case 'chunks':
        return setLoaded((known) => ({
          key: message.key,
          chunks: { ...(known.key === message.key && known.chunks), ...parsed(message.chunks) },
        }));
    }
  });

  const chunks = loaded.key === key ? loaded.chunks : {};
  const found = answer?.key === key && answer.text === sought ? answer : undefined;
  const pattern = found && patternOf(found.text);
  const matching = new Set(found?.blocks.slice(0, found.opened));
  const isOpen = ({ id, chunks: own }: BlockView): boolean =>
    folds.blocks[id] ?? (matching.has(id) || folds.isExpanded || own !== undefined);
  const blocks = page?.view.layers.flatMap((layer) => layer.blocks) ?? [];
  const missing = blocks.filter((block) => isOpen(block) && !block.chunks && !chunks[block.id]).map(({ id }) => id);
  useEffect(() => {
    if (missing.length) send({ type: 'chunks', key, blocks: missing });
  }, [key, missing.join()]);
  useEffect(() => {
    if (key && sought?.trim()) send({ type: 'find', key, text: sought });
  }, [key, sought]);
  useLayoutEffect(() => {
    // A block that the user has closed must not hide a match.
    const kept = Object.entries(folds.blocks).filter(([id, isKeptOpen]) => isKeptOpen || !matching.has(Number(id)));
    if (found) setFolds({ ...folds, blocks: Object.fromEntries(kept) });
  }, [found]);

  const toggleSplit = (): void => {
    send({ type: 'split', isSplit: !isSplit });
    setSplit(!isSplit);
  };
  const toggleExpanded = (): void => setFolds({ ...AS_IT_CAME, isExpanded: !folds.isExpanded });
  const openFind = (): void => {
    setSought(sought ?? '');
    document.querySelector<HTMLInputElement>('.find input')?.select();
  };
  const closeFind = (): void => {
    // What was unfolded for the search stays so, since the user is reading it.
    const opened = Object.fromEntries([...matching].map((id) => [id, true]));
    const names = [...folds.names, ...[...matching].map((id) => `${id}`)];
    setFolds({ ...folds, blocks: { ...opened, ...folds.blocks }, names });
    setSought(null);
    main.current?.focus();
  };

  const isWhole = missing.length === 0;
  const placed = useRef('');
  useLayoutEffect(() => {
    if (!main.current || !isWhole || placed.current === key) return;
    placed.current = key;
    const first = document.querySelector('.piece.first') ?? document.querySelector('.is-mismatch');
    const top = remembered.get<number>('top', key);
    if (top === undefined) centre(first);
    else main.current.scrollTop = top;
  }, [key, isWhole]);
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const { key: pressed, ctrlKey, metaKey, altKey, shiftKey, target } = event;
      if (!page || altKey || shiftKey) return;
      if ((ctrlKey || metaKey) && pressed === 'f') {
        event.preventDefault();
        return openFind();
      }
      if (pressed === 'Escape' && sought !== null) return closeFind();
      if (ctrlKey || metaKey) return;
      // The blocks scroll, wherever in the page the focus is.
      if (['PageDown', 'PageUp'].includes(pressed)) main.current?.focus({ preventScroll: true });
      if (target instanceof HTMLInputElement) return;
      if (['ArrowDown', 'ArrowUp', 'Home', 'End'].includes(pressed)) main.current?.focus({ preventScroll: true });
      const { previous, next, nextMiss } = page.steps ?? {};
      const turn = { ArrowLeft: previous, ArrowRight: next, n: nextMiss }[pressed];
      if (turn) send({ type: 'showTurn', turn });
      if (pressed === 's') toggleSplit();
      if (pressed === 'e') toggleExpanded();
    };
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  });

  if (!page) return null;
  const { view } = page;
  const shown = {
    view,
    chunks,
    isSplit,
    isOpen,
    toggle: (block: BlockView) => setFolds({ ...folds, blocks: { ...folds.blocks, [block.id]: !isOpen(block) } }),
    isUnfolded: (name: string, text = '') =>
      folds.isExpanded ||
      folds.names.some((opened) => name === opened || name.startsWith(`${opened} `)) ||
      (pattern !== undefined && text.search(pattern) >= 0),
    unfold: (name: string) => setFolds({ ...folds, names: [...folds.names, name] }),
  };
  return (
    <Shown.Provider value={shown}>
      <div class="panel">
        <header>
          <Toolbar {...{ page, isSplit, toggleSplit, toggleExpanded, openFind }} isExpanded={folds.isExpanded} />
          {/* Request files have nothing to do with the open log's code and savings. */}
          <Explanation page={page} extras={page.steps ? extras : {}} sentFrom={sentFrom} />
          {view.verdict !== 'unknown' && <PrefixBar view={view} />}
        </header>
        {sought !== null && (
          <FindBar
            text={sought}
            found={found}
            isWhole={isWhole}
            onText={setSought}
            onMore={setAnswer}
            onClose={closeFind}
          />
        )}
        <main
          key={key}
          ref={main}
          tabIndex={0}
          onScrollEnd={({ currentTarget }) => remembered.set('top', key, currentTarget.scrollTop)}
        >
          <Params params={view.params} />
          {view.layers.map((layer) => (
            <Layer key={layer.layer} layer={layer} />
          ))}
          <Respelled respelled={view.respelled} />
        </main>
      </div>
    </Shown.Provider>
  );
}

render(<DiffPanel />, document.getElementById('root') as HTMLElement);
