import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import { count, dollars, percent, plural } from '../../src/core/base/format';
import type { ConversationRow, Overview } from '../../src/core/view/overview';
import { send, useRemembered } from '../host';
import { Icon } from '../icon';
import { isSet, NO_FILTER, type Filter } from './filter';
import { FilterBox, Marked } from './filter-box';
import { consume, isShortcut } from './keys';
import { Section, type Fold } from './section';
import { Tree, type RowAttributes } from './tree';
import { dayAndTime, dotted, fullTime, hasWaste, wasteText } from './words';

/** From this many on, the list has a filter and a choice of order. */
export const MANY_CONVERSATIONS = 4;
const ALL_HEIGHT = 22;
const ROW_HEIGHT = 54;

type Order = 'waste' | 'newest' | 'oldest';

const ORDERS: Record<Order, { text: string; compare: (a: ConversationRow, b: ConversationRow) => number }> = {
  waste: {
    text: 'Most wasted first',
    compare: ({ totals: a }, { totals: b }) => (b.wastedUsd ?? 0) - (a.wastedUsd ?? 0) || b.lost - a.lost,
  },
  newest: { text: 'Newest first', compare: (a, b) => b.lastTurn - a.lastTurn },
  oldest: { text: 'Oldest first', compare: (a, b) => a.id - b.id },
};

interface Row {
  key: string;
  height: number;
  /** Absent on the row that stands for all of them. */
  conversation?: ConversationRow;
}

interface Props {
  overview: Overview;
  /** Those that the filter leaves. */
  matches: ConversationRow[];
  fold: Fold;
  filter: Filter;
  onFilter: (filter: Filter) => void;
}

export function Conversations({ overview: { conversations, chosen }, matches, fold, filter, onFilter }: Props): VNode {
  const [order, setOrder] = useRemembered<Order>('order', '', 'waste');
  const input = useRef<HTMLInputElement>(null);
  const rows = useMemo(() => rowsOf(matches, order), [matches, order]);
  const alike = useMemo(() => titlesOfSeveralFiles(conversations), [conversations]);
  const total = count(conversations.length);
  const all = isSet(filter) ? `All ${count(matches.length)} that match` : `All ${total} conversations`;
  const onKeyDown = (event: KeyboardEvent): void => {
    if (isShortcut(event, 'f')) {
      fold.setOpen(true);
      requestAnimationFrame(() => input.current?.select());
    } else if (event.key === 'Escape' && isSet(filter)) onFilter(NO_FILTER);
    else return;
    consume(event);
  };
  return (
    <Section
      class="conversations"
      title="Conversations"
      fold={fold}
      count={isSet(filter) ? `${count(matches.length)} of ${total}` : total}
      gist={conversations.find(({ id }) => id === chosen)?.title}
      onKeyDown={onKeyDown}
    >
      {conversations.length >= MANY_CONVERSATIONS && (
        <FilterBox
          label="Title, cause or model"
          missesLabel="With misses"
          filter={filter}
          onChange={onFilter}
          input={input}
        >
          <select aria-label="Order" value={order} onChange={(event) => setOrder(event.currentTarget.value as Order)}>
            {Object.entries(ORDERS).map(([value, { text }]) => (
              <option key={value} value={value}>
                {text}
              </option>
            ))}
          </select>
        </FilterBox>
      )}
      {rows.length === 0 && <p class="empty dim">No conversation matches.</p>}
      <Tree
        label="Conversations"
        rows={rows}
        selected={String(chosen)}
        attributesOf={({ conversation }) => (conversation ? attributesOf(conversation) : { class: 'all', title: all })}
        onEnter={({ conversation }) => send({ type: 'choose', conversation: conversation?.id ?? null })}
      >
        {({ conversation }) =>
          conversation ? (
            <Cells conversation={conversation} isNamedByFile={alike.has(conversation.title)} filter={filter} />
          ) : (
            <span class="cut">{all}</span>
          )
        }
      </Tree>
    </Section>
  );
}

function rowsOf(conversations: ConversationRow[], order: Order): Row[] {
  if (!conversations.length) return [];
  const sorted = conversations.toSorted((a, b) => ORDERS[order].compare(a, b) || b.lastTurn - a.lastTurn);
  const rows = sorted.map((conversation) => ({ key: String(conversation.id), height: ROW_HEIGHT, conversation }));
  return [{ key: String(null), height: ALL_HEIGHT }, ...rows];
}

/** The titles that conversations in different files have, which only the file's name tells apart. */
function titlesOfSeveralFiles(conversations: ConversationRow[]): Set<string> {
  const files = new Map(conversations.map(({ title, file }) => [title, file]));
  return new Set(conversations.filter(({ title, file }) => files.get(title) !== file).map(({ title }) => title));
}

interface CellsProps {
  conversation: ConversationRow;
  isNamedByFile: boolean;
  filter: Filter;
}

function Cells({ conversation, isNamedByFile, filter }: CellsProps): VNode {
  const { title, file, model, time, totals, causes, strip } = conversation;
  return (
    <div class="lines">
      <p class="line">
        <span class="cut grow">
          <Marked text={isNamedByFile ? file : title} filter={filter} />
        </span>
        {hasWaste(totals) ? <span class="figure is-bad">{wasteText(totals)}</span> : <Icon name="check" class="dim" />}
      </p>
      <p class="line small dim">
        <span class="cut grow">
          <Marked text={causes.join(' · ') || `${percent(totals.hitRate)} cached`} filter={filter} />
        </span>
        <span class="strip" aria-hidden="true">
          {strip.map((fill, index) => (
            <i key={index} class={fill} />
          ))}
        </span>
      </p>
      <p class="line small dim">
        <span class="cut grow">
          <Marked text={dotted(dayAndTime(time), isNamedByFile ? title : model)} filter={filter} />
        </span>
        <span class="figure">{plural(totals.turns, 'turn')}</span>
      </p>
    </div>
  );
}

function attributesOf({ title, file, model, time, totals, causes }: ConversationRow): RowAttributes {
  const lines = [
    title,
    dotted(plural(totals.turns, 'turn'), `${percent(totals.hitRate)} cached`, model),
    dotted(totals.usd !== null && `Cost ${dollars(totals.usd)}`, hasWaste(totals) && `${wasteText(totals)} wasted`),
    dotted(...causes),
    dotted(fullTime(time), file),
  ];
  const text = lines.filter(Boolean).join('\n');
  return { class: 'conversation', title: text, 'aria-label': text };
}
