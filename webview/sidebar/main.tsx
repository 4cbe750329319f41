import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { count } from '../../src/core/base/format';
import type { Overview } from '../../src/core/view/overview';
import type { AgentLog, SidebarState, ToSidebar } from '../../src/editor/messages';
import type { TopParts } from '../../src/api/editor/protocol';
import '../base.css';
import { parsed, send, useHost } from '../host';
import { consume, isShortcut } from './keys';
import { Log } from './log';
import { NoTurns, Skipped } from './notices';
import './rows.css';
import { focusFirstList, Section, useFold } from './section';
import './sidebar.css';
import { WorkspaceList } from './workspace';

function Sidebar(): VNode | null {
  // Null while no log is open, and undefined until the extension has said so.
  const [state, setState] = useState<SidebarState | null>();
  const [overview, setOverview] = useState<Overview | null>(null);
  const [parts, setParts] = useState<TopParts | null>(null);
  const [selected, setSelected] = useState<number | null>(null);
  const [agentLogs, setAgentLogs] = useState<AgentLog[]>([]);
  const workspace = useFold('workspace', false);
  useHost((message: ToSidebar) => {
    if (message.type === 'state') setState(message.state);
    if (message.type === 'overview') setOverview(message.overview ? parsed(message.overview) : null);
    if (message.type === 'parts') setParts(message.parts);
    if (message.type === 'selected') setSelected(message.turn);
    if (message.type === 'agentLogs') setAgentLogs(message.logs);
  });
  // What had the focus may have gone with the last log, or with the list that this one was chosen from.
  useEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body) focusFirstList();
  }, [state?.key, overview === null]);

  const select = (turn: number): void => {
    setSelected(turn);
    send({ type: 'selectTurn', turn, shownConversation: overview?.chosen ?? null });
  };
  if (state === undefined) return null;
  if (state === null) return <main class="start">{agentLogs.length > 0 && <WorkspaceList logs={agentLogs} />}</main>;
  return (
    <main class="sidebar">
      {overview?.turns.length ? (
        <Log key={state.key} overview={overview} state={state} parts={parts} selected={selected} onSelect={select} />
      ) : (
        <NoTurns state={state} />
      )}
      {overview && <Skipped overview={overview} log={state.key} />}
      {agentLogs.length > 0 && (
        <Section class="workspace" title="Coding agents" fold={workspace} count={count(agentLogs.length)}>
          <WorkspaceList logs={agentLogs} />
        </Section>
      )}
    </main>
  );
}

// The page may have got the focus before this script ran.
send({ type: 'focus', hasFocus: document.hasFocus() });
window.addEventListener('focus', () => {
  send({ type: 'focus', hasFocus: true });
  // The command that focuses the view gives the focus to no element in it.
  requestAnimationFrame(() => document.activeElement === document.body && focusFirstList());
});
window.addEventListener('blur', () => send({ type: 'focus', hasFocus: false }));
document.addEventListener('keydown', (event) => {
  if (event.key === '?' && !(event.target instanceof HTMLInputElement)) send({ type: 'showMap', showsShapes: true });
  // Outside the two lists that have a filter, this key filters the first of them that is open.
  if (!isShortcut(event, 'f')) return;
  consume(event);
  const list = document.querySelector('.conversations.is-open:has(.filter)') ?? document.querySelector('.turns');
  list?.dispatchEvent(new KeyboardEvent('keydown', event));
});
render(<Sidebar />, document.getElementById('root') as HTMLElement);
