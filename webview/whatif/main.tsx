import { render, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FindingExtras, ToWhatIfPanel } from '../../src/editor/messages';
import type { WhatIfPage } from '../../src/api/editor/protocol';
import '../base.css';
import { Link, Spinner } from '../controls';
import { parsed, send, useHost } from '../host';
import { Layouts, Tools } from './loadout';
import { Recommendation, Scenarios } from './scenarios';
import './whatif.css';

function WhatIfPanel(): VNode {
  const [page, setPage] = useState<WhatIfPage>();
  const [extras, setExtras] = useState<Record<string, FindingExtras>>({});
  useHost((message: ToWhatIfPanel) =>
    message.type === 'extras' ? setExtras(message.extras) : setPage(message.page && parsed(message.page)),
  );
  if (!page) {
    return (
      <p class="waiting">
        <Spinner /> Replaying the requests…
      </p>
    );
  }
  const { whatIf, loadout, warnings, client } = page;
  return (
    <main>
      <Recommendation page={page} extras={extras} />
      {warnings.map(({ turn, fullestTurn, message }) => (
        <p key={turn} class="warning">
          <span class="is-uncached">▲</span> {message}{' '}
          <Link onClick={() => send({ type: 'showTurn', turn: fullestTurn })}>Show the Turn</Link>
        </p>
      ))}
      <Scenarios page={page} extras={extras} />
      {client === null ? (
        <Tools loadout={loadout} />
      ) : (
        <p class="dim">
          {client} chooses how it sends its tools.{' '}
          <Link onClick={() => send({ type: 'showMap' })}>Show What Fills the Prompt</Link>
        </p>
      )}
      {client === null && loadout.layouts.length > 0 && <Layouts loadout={loadout} whatIf={whatIf} />}
    </main>
  );
}

render(<WhatIfPanel />, document.getElementById('root') as HTMLElement);
