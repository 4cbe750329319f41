import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { dollars, percent, plural, shortCount } from '../../src/core/base/format';
import { describeMisses } from '../../src/core/view/labels';
import type { ConversationRow } from '../../src/core/view/overview';
import { Dropdown } from '../controls';
import { remembered, send, useRemembered } from '../host';
import { List } from './list';

const ROW_HEIGHT = 40;

const ORDERS: Record<string, [text: string, compare: (a: ConversationRow, b: ConversationRow) => number]> = {
  waste: [
    'Most wasted first',
    ({ totals: a }, { totals: b }) => (b.wastedUsd ?? 0) - (a.wastedUsd ?? 0) || b.lost - a.lost,
  ],
  newest: ['Newest first', (a, b) => b.lastTurn - a.lastTurn],
  oldest: ['Oldest first', (a, b) => a.id - b.id],
};

export function ConversationList({ conversations, log }: { conversations: ConversationRow[]; log: string }): VNode {
  const [order, setOrder] = useRemembered('order', '', 'waste');
  const rows = useMemo(
    () =>
      conversations
        .map((one) => ({ ...one, key: String(one.id) }))
        .sort((a, b) => ORDERS[order]?.[1](a, b) || b.lastTurn - a.lastTurn),
    [conversations, order],
  );
  const options = Object.entries(ORDERS).map(([value, [text]]): [string, string] => [value, text]);
  return (
    <>
      <div class="controls">
        <Dropdown label="Order" options={options} value={order} onChange={setOrder} />
      </div>
      <List
        key={order}
        label="Conversations"
        rows={rows}
        height={ROW_HEIGHT}
        selected={remembered.get('visited', log + order)}
        attributesOf={(row) => ({ class: 'conversation', title: `${row.title}\n${factsOf(row)}` })}
        onActivate={({ id, key }) => {
          remembered.set('visited', log + order, key);
          send({ type: 'choose', conversation: id });
        }}
      >
        {(row) => (
          <>
            <p class="cut">{row.title}</p>
            <p class="facts line">
              <span class="cut grow dim">{factsOf(row)}</span>
              <Waste {...row} />
            </p>
          </>
        )}
      </List>
    </>
  );
}

function Waste({ totals: { lost, wastedUsd } }: ConversationRow): VNode {
  if (!lost) return <span class="is-good">✓</span>;
  return <b class="figure is-bad">{wastedUsd === null ? `${shortCount(lost)} lost` : dollars(wastedUsd)}</b>;
}

const TIME = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

function factsOf({ time, totals }: ConversationRow): string {
  const { turns, misses, wasteful, hitRate } = totals;
  const facts = [
    plural(turns, 'turn'),
    (misses > 0 || wasteful > 0) && describeMisses(totals),
    time !== null && TIME.format(time),
  ];
  return [...facts, `${percent(hitRate)} cached`].filter(Boolean).join(' · ');
}
