import { render, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Chunk } from '../../src/core/diff/token-diff';
import { hasBar } from '../../src/core/view/labels';
import type { FindingExtras, ToDiffPanel } from '../../src/editor/messages';
import type { DiffPage } from '../../src/api/editor/protocol';
import '../base.css';
import { parsed, remembered, send, useHost, useRemembered } from '../host';
import { PrefixBar } from './bar';
import { AS_IT_CAME, Blocks, blocksToLoad } from './body';
import { reveal } from './centre';
import { Advice, CaveatNote, Notes, Summary } from './explanation';
import { FindBar, FIRST_BLOCKS, type Found } from './find';
import { useKeys } from './keys';
import './panel.css';
import { showTurn, Toolbar } from './toolbar';
import { OTHER_VIEWS, type View } from './views';

function DiffPanel(): VNode | null {
  const [page, setPage] = useState<DiffPage>();
  const [loaded, setLoaded] = useState<{ key: string; chunks: Record<number, Chunk[]> }>({ key: '', chunks: {} });
  const [extras, setExtras] = useState<Record<string, FindingExtras>>({});
  const [sentFrom, setSentFrom] = useState<string | null>(null);
  const [isSplit, setSplit] = useState(false);
  const [chosen, setChosen] = useState<View>();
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
        setChosen(undefined);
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

  const views = page ? OTHER_VIEWS.filter((view) => view.isOffered(page)) : [];
  const shown = views.find((view) => view === chosen);
  const found = answer?.key === key && answer.text === sought ? answer : undefined;
  const matching = new Set(found?.blocks.slice(0, found.opened));
  const state = page && {
    view: page.view,
    chunks: loaded.key === key ? loaded.chunks : {},
    folds,
    sought: found && { text: found.text, blocks: matching },
  };
  const wanted = state ? blocksToLoad(state) : [];
  useEffect(() => {
    if (wanted.length) send({ type: 'chunks', key, blocks: wanted });
  }, [key, wanted.join()]);
  useEffect(() => {
    if (key && sought?.trim()) send({ type: 'find', key, text: sought });
  }, [key, sought]);
  useLayoutEffect(() => {
    // A block that the user has closed must not hide a match.
    const kept = Object.entries(folds.blocks).filter(([id, isKeptOpen]) => isKeptOpen || !matching.has(Number(id)));
    if (found) setFolds({ ...folds, blocks: Object.fromEntries(kept) });
  }, [found]);

  const isWhole = wanted.length === 0;
  const placed = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (!main.current || !isWhole || placed.current === main.current) return;
    placed.current = main.current;
    const top = shown ? 0 : remembered.get<number>('top', key);
    if (top === undefined) reveal(document.querySelector('.piece.first') ?? document.querySelector('.is-mismatch'));
    else main.current.scrollTop = top;
  }, [key, shown, isWhole]);

  const toggleSplit = (): void => {
    send({ type: 'split', isSplit: !isSplit });
    setSplit(!isSplit);
  };
  const toggleExpanded = (): void => setFolds({ ...AS_IT_CAME, isExpanded: !folds.isExpanded });
  const openFind = (): void => {
    setChosen(undefined);
    setSought(sought ?? '');
    document.querySelector<HTMLInputElement>('.find input')?.select();
  };
  const closeFind = (): void => {
    if (sought === null) return;
    // What was unfolded for the search stays so, since the user is reading it.
    const opened = Object.fromEntries([...matching].map((id) => [id, true]));
    const names = [...folds.names, ...[...matching].map((id) => `${id}`)];
    setFolds({ ...folds, blocks: { ...opened, ...folds.blocks }, names });
    setSought(null);
    main.current?.focus();
  };
  useKeys({
    find: openFind,
    escape: closeFind,
    plain: {
      ...Object.fromEntries(views.map((view) => [view.shortcut, () => setChosen(view === shown ? undefined : view)])),
      ArrowLeft: () => showTurn(page?.steps?.previous),
      ArrowRight: () => showTurn(page?.steps?.next),
      n: () => showTurn(page?.steps?.nextMiss),
      s: toggleSplit,
      e: toggleExpanded,
      t: () => send({ type: 'textDiff' }),
      j: () => send({ type: 'openJson', side: 'request' }),
    },
  });

  if (!page || !state) return null;
  const { view } = page;
  return (
    <div class="panel">
      <header>
        <Toolbar
          {...{ page, views, shown, isSplit, toggleSplit, toggleExpanded, openFind }}
          isExpanded={folds.isExpanded}
          show={setChosen}
        />
      </header>
      {sought !== null && !shown && (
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
        key={`${key} ${shown?.title}`}
        ref={main}
        tabIndex={0}
        onScrollEnd={({ currentTarget }) => {
          if (!shown) remembered.set('top', key, currentTarget.scrollTop);
        }}
      >
        <Summary view={view} />
        {shown ? (
          <shown.Content page={page} />
        ) : (
          <>
            <div class="explanation">
              {/* Request files have nothing to do with the open log's code and savings. */}
              <Advice page={page} extras={page.steps ? extras : {}} sentFrom={sentFrom} />
              {hasBar(view.verdict) && <PrefixBar view={view} />}
              <Notes view={view} />
              <CaveatNote view={view} />
            </div>
            <Blocks state={state} onFolds={setFolds} canLoad isSplit={isSplit} />
          </>
        )}
      </main>
    </div>
  );
}

render(<DiffPanel />, document.getElementById('root') as HTMLElement);
