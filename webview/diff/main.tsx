import { render, type VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Chunk } from '../../src/core/diff/token-diff';
import type { FindingExtras, ToDiffPanel } from '../../src/editor/messages';
import type { DiffPage } from '../../src/worker/protocol';
import '../base.css';
import { parsed, remembered, send, useHost } from '../host';
import { PrefixBar } from './bar';
import './diff.css';
import { Explanation } from './explanation';
import { Layer, Params } from './layers';
import { Shown } from './shown';
import './text.css';
import { Toolbar } from './toolbar';

function DiffPanel(): VNode | null {
  const [page, setPage] = useState<DiffPage>();
  const [chunks, setChunks] = useState<Record<number, Chunk[]>>({});
  const [extras, setExtras] = useState<Record<string, FindingExtras>>({});
  const [sentFrom, setSentFrom] = useState<string | null>(null);
  const [isSplit, setSplit] = useState(remembered.get('isSplit') === true);
  useHost((message: ToDiffPanel) => {
    if (message.type === 'extras') return setExtras(message.extras);
    if (message.type === 'sentFrom') return setSentFrom(message.place);
    if (message.type === 'chunks') return setChunks((known) => ({ ...known, [message.block]: parsed(message.chunks) }));
    const next = parsed(message.page);
    setPage((shown) => {
      if (shown?.key !== next.key) setChunks({});
      return next;
    });
  });
  const toggleSplit = (): void => {
    remembered.set('isSplit', !isSplit);
    setSplit(!isSplit);
  };

  useLayoutEffect(() => {
    const first = document.querySelector('.piece.first') ?? document.querySelector('.is-mismatch');
    first?.scrollIntoView({ block: 'center' });
  }, [page?.key, isSplit]);
  useLayoutEffect(() => {
    const onKeyDown = ({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): void => {
      if (!page || ctrlKey || metaKey || altKey || shiftKey) return;
      const turn = { ArrowLeft: page.previous, ArrowRight: page.next, n: page.nextMiss }[key];
      if (turn) send({ type: 'showTurn', turn });
      if (key === 's') toggleSplit();
    };
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  });

  if (!page) return null;
  const { view } = page;
  return (
    <Shown.Provider value={{ view, chunks, isSplit }}>
      <div class="panel">
        <header>
          <Toolbar page={page} isSplit={isSplit} toggleSplit={toggleSplit} />
          <Explanation view={view} extras={extras} sentFrom={sentFrom} />
          <PrefixBar view={view} />
        </header>
        <main key={page.key} tabIndex={0}>
          <Params params={view.params} />
          {view.layers.map((layer) => (
            <Layer key={layer.layer} layer={layer} />
          ))}
        </main>
      </div>
    </Shown.Provider>
  );
}

render(<DiffPanel />, document.getElementById('root') as HTMLElement);
