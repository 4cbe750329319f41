import { render, type VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { plural } from '../../src/core/format';
import type { Overview } from '../../src/core/view/overview';
import type { SidebarState, ToSidebar } from '../../src/editor/messages';
import '../base.css';
import { Dropdown, Link, Spinner } from '../controls';
import { parsed, send, useHost } from '../host';
import { Chart } from './chart';
import { Findings } from './findings';
import './sidebar.css';
import { Summary } from './summary';
import { TurnList } from './turn-list';

const MOST_CHOICES = 100;

function Sidebar(): VNode | null {
  const [state, setState] = useState<SidebarState>();
  const [overview, setOverview] = useState<Overview | null>(null);
  useHost((message: ToSidebar) =>
    message.type === 'state'
      ? setState(message.state)
      : setOverview(message.overview ? parsed(message.overview) : null),
  );
  if (!state) return null;
  if (overview?.turns.length) return <Log key={state.title} overview={overview} state={state} />;
  return (
    <>
      <Empty state={state} />
      {overview && <Skipped overview={overview} />}
    </>
  );
}

function Log({ overview, state }: { overview: Overview; state: SidebarState }): VNode {
  const [choice, setChoice] = useState('');
  const { conversations } = overview;
  const chosen = conversations.length === 1 ? conversations[0] : conversations.find(({ id }) => String(id) === choice);
  const turns = useMemo(
    () => overview.turns.filter(({ conversation }) => !chosen || conversation === chosen.id),
    [overview, chosen],
  );
  const findings = useMemo(() => {
    const shown = new Set(turns.map(({ n }) => n));
    return overview.findings.filter((finding) => finding.turns.some((n) => shown.has(n)));
  }, [turns]);
  const options = conversations
    .slice(-MOST_CHOICES)
    .map(({ id, title }): [string, string] => [String(id), `${id} · ${title}`]);
  return (
    <div class="sidebar">
      <header>
        {conversations.length > 1 ? (
          <Dropdown
            label="Conversation"
            options={[['', `All ${conversations.length} conversations`], ...options]}
            value={choice}
            onChange={setChoice}
          />
        ) : (
          <p class="cut" title={chosen?.title}>
            {chosen?.title}
          </p>
        )}
        <Summary
          totals={(chosen ?? overview).totals}
          model={chosen?.model}
          expires={state.expires}
          isLoading={state.isLoading}
        />
        <Chart turns={turns} selected={state.selected} />
      </header>
      {overview.warnings.slice(-1).map((warning) => (
        <p key={warning} class="notice">
          <span class="is-uncached">▲</span> {warning}
        </p>
      ))}
      <Findings findings={findings} extras={state.extras} />
      <Skipped overview={overview} />
      <TurnList turns={turns} conversations={chosen ? [] : conversations} selected={state.selected} />
    </div>
  );
}

function Empty({ state: { isLoading, waiting, title } }: { state: SidebarState }): VNode {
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
        {hasHoles ? (
          <span class="is-uncached">This capture lacks turns</span>
        ) : (
          `${plural(skippedCount, 'record')} skipped`
        )}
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

render(<Sidebar />, document.getElementById('root') as HTMLElement);
