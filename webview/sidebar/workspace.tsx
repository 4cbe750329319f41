import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { dollars, percent, plural } from '../../src/core/base/format';
import type { AgentLog } from '../../src/editor/messages';
import { send } from '../host';
import { Tree } from './tree';
import { dayAndTime, dotted, fullTime, hasWaste, wasteText } from './words';

const ROW_HEIGHT = 38;

/** The conversations that coding agents had in this workspace. */
export function WorkspaceList({ logs }: { logs: AgentLog[] }): VNode {
  const rows = useMemo(() => logs.map((log) => ({ key: log.id, height: ROW_HEIGHT, log })), [logs]);
  // Their costs take a read of each log, so they are worked out only while they are shown.
  useEffect(() => {
    send({ type: 'watchAgentLogs', isWatching: true });
    return () => send({ type: 'watchAgentLogs', isWatching: false });
  }, []);
  return (
    <Tree
      label="Coding agents"
      rows={rows}
      selected={logs.find(({ isOpen }) => isOpen)?.id}
      attributesOf={({ log }) => ({ class: 'agent-log', title: describe(log), 'aria-label': describe(log) })}
      onEnter={({ log }) => send({ type: 'openAgentLog', id: log.id })}
    >
      {({ log: { title, client, modified, totals } }) => (
        <div class="lines">
          <p class="line">
            <span class="cut grow">{title}</span>
            {totals?.usd ? <span class="figure">{dollars(totals.usd)}</span> : null}
          </p>
          <p class="line small dim">
            <span class="cut grow">{dotted(client, dayAndTime(modified))}</span>
            {totals && hasWaste(totals) && <span class="wide figure is-bad">{wasteText(totals)} wasted</span>}
          </p>
        </div>
      )}
    </Tree>
  );
}

function describe({ title, client, modified, totals }: AgentLog): string {
  const lines = [title, dotted(client, fullTime(modified))];
  if (totals) {
    const cost = totals.usd === null ? 'No price is known' : `Cost ${dollars(totals.usd)}`;
    lines.push(dotted(plural(totals.turns, 'turn'), `${percent(totals.hitRate)} cached`));
    lines.push(dotted(cost, hasWaste(totals) && `${wasteText(totals)} wasted`));
  }
  return lines.join('\n');
}
