import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { count, plural } from '../../src/core/base/format';
import type { Overview } from '../../src/core/view/overview';
import type { SidebarState, ToSidebar } from '../../src/editor/messages';
import '../base.css';
import { Link, Spinner } from '../controls';
import { parsed, send, useHost, useRemembered } from '../host';
import { Chart } from './chart';
import { ConversationList } from './conversation-list';
import { Findings } from './findings';
import './sidebar.css';
import { Summary } from './summary';
import { TurnList } from './turn-list';

/** A log with this many conversations opens on the list of them. */
const MANY = 4;

function Sidebar(): VNode | null {
  const [state, setState] = useState<SidebarState>();
  const [overview, setOverview] = useState<Overview | null>(null);
  useHost((message: ToSidebar) =>
    message.type === 'state'
      ? setState(message.state)
      : setOverview(message.overview ? parsed(message.overview) : null),
  );
  if (!state) return null;
  if (overview?.turns.length) return <Log key={state.key} overview={overview} state={state} />;
  return (
    <>
      <Empty state={state} />
      {overview && <Skipped overview={overview} />}
    </>
  );
}

function Log({ overview, state }: { overview: Overview; state: SidebarState }): VNode {
  const { conversations, turns, totals } = overview;
  const chosen = conversations.length === 1 ? conversations[0] : conversations.find(({ id }) => id === overview.chosen);
  const opensOn = conversations.length >= MANY && !state.waiting ? 'conversations' : 'turns';
  const [tab, setTab] = useRemembered('tab', state.key, opensOn);
  // Once the log is read, a new conversation must not change the list under the user's hands.
  useEffect(() => (state.isLoading ? undefined : setTab(tab)), [state.isLoading]);
  const isWhole = !overview.skipped.some(({ isHole }) => isHole) && turns.every(({ verdict }) => verdict !== 'unknown');
  const tabs = chosen ? ['turns'] : ['conversations', 'turns'];
  const shown = chosen ? 'turns' : tab;
  return (
    <div class="sidebar">
      <header>
        <div class="scope">
          {chosen && conversations.length > 1 && (
            <Link onClick={() => send({ type: 'choose', conversation: null })}>
              ‹ All {count(conversations.length)} conversations
            </Link>
          )}
          <p class="cut" title={chosen?.title}>
            {chosen?.title ?? `All ${count(conversations.length)} conversations`}
          </p>
        </div>
        <Summary totals={totals} model={chosen?.model} expires={state.expires} isLoading={state.isLoading} />
        <Chart turns={turns} selected={state.selected} />
      </header>
      {overview.warnings.slice(-1).map((warning) => (
        <p key={warning} class="notice">
          <span class="is-uncached">▲</span> {warning}
        </p>
      ))}
      <Findings overview={overview} extras={state.extras} isWhole={isWhole} />
      <Skipped overview={overview} />
      <section class="lists">
        <div class="tabs caps" role="tablist">
          {tabs.map((name) => (
            <button
              key={name}
              type="button"
              role="tab"
              aria-selected={name === shown}
              disabled={Boolean(chosen)}
              onClick={() => setTab(name)}
            >
              {name}
            </button>
          ))}
        </div>
        {shown === 'turns' ? (
          <TurnList overview={overview} log={state.key} selected={state.selected} />
        ) : (
          <ConversationList conversations={conversations} log={state.key} />
        )}
      </section>
    </div>
  );
}

function Empty({ state: { isLoading, isDeleted, waiting, title } }: { state: SidebarState }): VNode {
  if (isDeleted && !isLoading && !waiting)
    return <p class="waiting">{title} was deleted or moved. If it comes back, it will appear here.</p>;
  if (!isLoading && !waiting) return <p class="waiting">No requests in {title} yet. New ones will appear here.</p>;
  return (
    <>
      <p class="waiting">
        <Spinner />
        {waiting ? 'Waiting for a request. Run your agent in the capture terminal, or debug it.' : `Reading ${title}…`}
      </p>
      {waiting && (
        <div class="help dim">
          <p role="status">{waiting.status}</p>
          <p>If you have run it, the cause is usually one of these:</p>
          <ul>
            {waiting.causes.map((cause) => (
              <li key={cause}>{cause}</li>
            ))}
          </ul>
          <Link onClick={() => send({ type: 'useProxy' })}>Open a proxy terminal</Link>
        </div>
      )}
    </>
  );
}

function Skipped({ overview: { skipped, skippedCount } }: { overview: Overview }): VNode | null {
  if (!skippedCount) return null;
  const hasHoles = skipped.some(({ isHole }) => isHole);
  return (
    <details class="skipped" open={hasHoles}>
      <summary>
        {hasHoles ? <span class="is-uncached">This log lacks turns</span> : `${plural(skippedCount, 'record')} skipped`}
      </summary>
      {skipped.map(({ file, line, reason }, index) => (
        <p key={index}>
          <Link label={file} onClick={() => send({ type: 'showSkipped', index })}>
            {file.split(/[\\/]/).at(-1)}:{line}
          </Link>{' '}
          <span class="dim">{reason}</span>
        </p>
      ))}
    </details>
  );
}

for (const name of ['focus', 'blur'])
  window.addEventListener(name, () => send({ type: 'focus', hasFocus: name === 'focus' }));
// A click here leaves the focus in the sidebar, so the diff panel's keys work from here too.
window.addEventListener('keydown', ({ key, ctrlKey, metaKey, altKey, shiftKey, target }) => {
  const step = ({ ArrowLeft: 'previous', ArrowRight: 'next', n: 'nextMiss' } as const)[key];
  const isTyping = target instanceof Element && target.closest('.controls');
  if (step && !isTyping && !ctrlKey && !metaKey && !altKey && !shiftKey) send({ type: 'step', step });
});
render(<Sidebar />, document.getElementById('root') as HTMLElement);
