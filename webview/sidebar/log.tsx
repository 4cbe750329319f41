import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import type { Overview } from '../../src/core/view/overview';
import type { SidebarState } from '../../src/editor/messages';
import type { TopParts } from '../../src/api/editor/protocol';
import { useRemembered } from '../host';
import { Conversations, MANY_CONVERSATIONS } from './conversations';
import { isSet, NO_FILTER } from './filter';
import { Findings } from './findings';
import { matching, narrowedTo } from './narrowing';
import { NearlyFull } from './notices';
import { Parts } from './parts';
import { useFold } from './section';
import { Summary } from './summary';
import { Turns } from './turns';

/** In a smaller sidebar, the turns need the room that the parts would take. */
const ROOMY = '(min-width: 240px) and (min-height: 560px)';

interface Props {
  overview: Overview;
  state: SidebarState;
  parts: TopParts | null;
  selected: number | null;
  onSelect: (turn: number) => void;
}

/** The sections of an open log. One with many conversations opens on the list of them. */
export function Log({ overview, state, parts, selected, onSelect }: Props): VNode {
  const { conversations, chosen } = overview;
  const log = state.key;
  const [filter, setFilter] = useRemembered('conversation filter', log, NO_FILTER);
  const matches = useMemo(() => matching(conversations, filter), [conversations, filter]);
  const isNarrowed = chosen === null && isSet(filter);
  const shown = useMemo(() => (isNarrowed ? narrowedTo(matches, overview) : overview), [matches, isNarrowed]);

  const list = useFold('conversations', conversations.length >= MANY_CONVERSATIONS && !state.waiting, log);
  // Once the log is read, a new conversation must not change the sections under the user's hands.
  useEffect(() => (state.isLoading ? undefined : list.setOpen(list.isOpen)), [state.isLoading]);
  const isListOpen = list.isOpen && conversations.length > 1;
  const isBrowsing = isListOpen && conversations.length >= MANY_CONVERSATIONS && chosen === null && selected === null;
  const findings = useFold('findings', true);
  const turns = useFold('turns', !isBrowsing);
  const ranking = useFold('parts', !isListOpen && matchMedia(ROOMY).matches);
  return (
    <>
      <Summary overview={shown} state={state} matchCount={isNarrowed ? matches.length : null} />
      {shown.warning && <NearlyFull warning={shown.warning} log={log} />}
      {conversations.length > 1 && (
        <Conversations overview={overview} matches={matches} fold={list} filter={filter} onFilter={setFilter} />
      )}
      <Findings overview={shown} state={state} fold={findings} />
      <Turns overview={shown} log={log} fold={turns} isLive={state.isLive} selected={selected} onSelect={onSelect} />
      <Parts top={parts} fold={ranking} isWholeLog={isNarrowed} />
    </>
  );
}
