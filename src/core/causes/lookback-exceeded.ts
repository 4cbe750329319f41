import type { Fault } from '../model/fault';
import { LOOKBACK } from '../providers/provider';
import { RANK, type MissContext } from './miss-context';

export function lookbackExceeded({ turn, earlier, changes }: MissContext): Fault[] {
  const { unread, writes } = turn.cache;
  const entry = earlier.cache.writes.at(-1)?.index;
  const next = writes.find(({ index }) => index >= (unread?.index ?? entry ?? 0));
  // After an edit the entry before it is often far back, but the edit is what cost the tokens.
  if (changes.rows.length || !next || entry === undefined || turn.rules.entries === 'anywhere') return [];
  // OpenAI's explicit mode looks back over nothing.
  if (turn.rules.entries === 'messages' && turn.prompt.caching.explicitOnly) return [];
  const base = { cause: 'lookback-exceeded', key: '', title: 'Too many blocks in one turn' } as const;
  const unit = turn.rules.entries === 'marked' ? 'blocks' : 'messages';
  const distance = next.index - (unread?.index ?? entry);
  const message = `The next breakpoint is ${distance} blocks after the end of what was cached by turn ${earlier.n}, and the provider looks back only ${LOOKBACK} ${unit}`;
  if (unread?.reason === 'lookback') return [{ ...base, message: `${message}.`, rank: RANK.behindText - 2 }];
  // Whether a run of tool calls counts as one block is not settled, so this explains a bill but predicts nothing.
  const isPossible = turn.rules.entries === 'marked' && distance >= LOOKBACK;
  return isPossible
    ? [{ ...base, message: `${message}, which probably put it out of reach.`, rank: RANK.plausible }]
    : [];
}
