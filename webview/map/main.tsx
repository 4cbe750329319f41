// The cache map as a panel of the editor.
import { render, type VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { MapView } from '../../src/core/view/map';
import type { FromMap, Revealed, ToMap } from '../../src/editor/map-messages';
import type { FindingExtras } from '../../src/editor/messages';
import { parsed, send, useHost } from '../host';
import { focusRows } from './commands';
import { MapPage } from './page';
import { SharedContext, type KeptLayouts, type MapHost } from './shared';

const waiting = new Map<number, { resolve(answer: never): void; reject(error: Error): void }>();
let questions = 0;

function request<Answer>(message: (id: number) => FromMap): Promise<Answer> {
  questions++;
  send(message(questions));
  return new Promise((resolve, reject) => waiting.set(questions, { resolve, reject }));
}

function settle({ id, answer }: ToMap & { type: 'answer' }): void {
  const asker = waiting.get(id);
  waiting.delete(id);
  if (answer) asker?.resolve(parsed(answer) as never);
  else asker?.reject(new Error('The log has changed.'));
}

const host: MapHost = {
  ask: (name, ...args) => request((id) => ({ type: 'ask', id, name, args })),
  choose: (conversation) => send({ type: 'choose', conversation }),
  hasText: true,
  editor: {
    openDiff: (compared) => send({ type: 'showDiff', compared }),
    chooseFix: (finding) => send({ type: 'fix', finding }),
    showCode: (finding) => send({ type: 'showCode', finding }),
    locatePart: (part) => request<string | null>((id) => ({ type: 'locatePart', id, part })).catch(() => null),
    showPartCode: (part) => send({ type: 'showPartCode', part }),
    whatIf: () => send({ type: 'showWhatIf' }),
    capture: () => send({ type: 'capture' }),
    exportReport: () => send({ type: 'exportReport' }),
    dismissShapes: () => send({ type: 'dismissShapes' }),
  },
};

type Page = Omit<ToMap & { type: 'view' }, 'view'> & { view: MapView };

function MapPanel(): VNode {
  const [page, setPage] = useState<Page>();
  const [selection, setSelection] = useState<number | null>(null);
  const [extras, setExtras] = useState<Record<string, FindingExtras>>({});
  const [revealed, setRevealed] = useState<Revealed>();
  useHost((message: ToMap) => {
    switch (message.type) {
      case 'view':
        return setPage({ ...message, view: parsed(message.view) });
      case 'reset':
        setSelection(null);
        setRevealed(undefined);
        return setPage(undefined);
      case 'selection':
        return setSelection(message.turn);
      case 'extras':
        return setExtras(message.extras);
      case 'reveal':
        focusRows();
        return setRevealed(message.revealed);
      case 'answer':
        return settle(message);
    }
  });
  const layouts = useMemo((): KeptLayouts => new Map(), [page === undefined]);
  const shared = useMemo(() => page && { host, view: page.view, extras, layouts }, [page, extras]);

  // The keys work at once when the panel gets the focus.
  const hasRows = Boolean(page?.view.turns.length);
  useEffect(() => {
    const takeFocus = (): void => {
      if (document.hasFocus() && document.activeElement === document.body) focusRows();
    };
    // The benchmark reads this.
    if (hasRows) performance.mark('map drawn');
    takeFocus();
    window.addEventListener('focus', takeFocus);
    return () => window.removeEventListener('focus', takeFocus);
  }, [hasRows]);

  if (!page || !shared || !hasRows) {
    const isEmpty = page && !page.isLoading;
    return <p class="waiting dim">{isEmpty ? 'No turns yet. Each request adds a row here.' : 'Reading the log…'}</p>;
  }
  const select = (turn: number): void => {
    setSelection(turn);
    send({ type: 'selectTurn', turn, shownConversation: page.view.chosen });
  };
  return (
    <SharedContext.Provider value={shared}>
      <MapPage
        selection={selection}
        onSelect={select}
        isLoading={page.isLoading}
        areShapesDismissed={page.areShapesDismissed}
        revealed={revealed}
      />
    </SharedContext.Provider>
  );
}

render(<MapPanel />, document.getElementById('root') as HTMLElement);
