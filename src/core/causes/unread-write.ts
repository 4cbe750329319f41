import { count } from '../base/format';
import { inputCost, type Split } from '../cache/cost';
import { agentsOf } from '../lineage/agents';
import type { Fault } from '../model/fault';
import { chargeFactor } from '../turns/bill';
import type { Revise, Turn } from '../turns/turn';
import { lostEntriesOf, unreadWritesOf } from '../turns/unread-writes';
import { clientOf } from './clients';
import { RANK } from './miss-context';

/** Fewer requests than this may be conversations that ended early, and a shorter write costs next to nothing. */
const LEAST = { requests: 4, tokens: 256 };
/** A write costs a quarter more and a read saves nine tenths, so writing pays if about this share is continued. */
const BREAK_EVEN = 0.2;

/** An agent whose requests are hardly ever continued, and that pays to store the end of each all the same. */
export function reviewUnreadWrites(turns: Turn[], revise: Revise): void {
  const suspects = new Set(turns.filter(isSuspect));
  if (suspects.size < LEAST.requests) return;
  const unreadWriteOf = unreadWritesOf(turns);
  const lostOf = lostEntriesOf(turns);
  const tailOf = (turn: Turn): number => unreadWriteOf(turn) - lostOf(turn);
  for (const agent of new Set(agentsOf(turns).values())) {
    const openings = agent.filter(({ parent }) => !parent);
    if (openings.filter(({ continued }) => continued).length >= openings.length * BREAK_EVEN) continue;
    const wasteful = openings.filter((turn) => suspects.has(turn) && tailOf(turn) >= LEAST.tokens);
    if (wasteful.length < LEAST.requests) continue;
    for (const turn of wasteful) {
      const unreadWrite = tailOf(turn);
      const faults = [...turn.faults, faultOf(turn, unreadWrite)];
      // Where the turn has another fault, that one keeps the turn's cost.
      revise(turn, turn.faults.length ? { faults } : { faults, unreadWrite, wastedUsd: premiumOf(turn, unreadWrite) });
    }
  }
}

function isSuspect(turn: Turn): boolean {
  const { verdict, continued, split, rules, call } = turn;
  if (verdict !== 'first' || continued || split.written < LEAST.tokens) return false;
  const hasFee = (rules.writeFees?.[split.writtenLong ? 1 : 0] ?? 1) > 1;
  // Without the markers and the messages, a log cannot show that the program asked for this write.
  const isShown = !call.exchange.lacksMarkers && !turn.prompt.missing.includes('messages');
  return hasFee && isShown && !call.usage?.multiPass && !clientOf(turn);
}

/** What the last `tokens` of a turn's write cost more than uncached input. */
function premiumOf(turn: Turn, tokens: number): number | null {
  const { split, price } = turn;
  if (!price) return null;
  const written = split.written - tokens;
  const without: Split = { ...split, written, writtenLong: Math.min(split.writtenLong, written) };
  return (inputCost(split, price) - inputCost(without, price)) * chargeFactor(turn);
}

function faultOf({ rules }: Turn, tokens: number): Fault {
  return {
    cause: 'unread-write',
    key: '',
    title: 'Written and never read',
    message: `This request paid the higher price of a cache write for its last ${count(tokens)} tokens, and nothing read them: these requests are not continued.`,
    cure:
      rules.entries === 'messages'
        ? 'Set prompt_cache_options.mode to explicit, and put a prompt_cache_breakpoint at the end of what these requests share.'
        : 'Mark only the end of what these requests share, and take the marker off the question and the request as a whole.',
    isAdvisory: true,
    rank: RANK.behindText,
  };
}
