// Finds the tool results that an edit has cut or replaced. Other differences may come from running the tool again.
import { commonPrefix } from '../diff/text';
import type { Block } from '../model/block';
import type { Turn } from '../turns/turn';
import { newestOf } from './counterparts';
import { distinctBlocks, type Rerun } from './rerun';
import { sentencesOf } from './sentences';

/** Such as "output truncated". */
const LONGEST_NOTICE = 60;
/** Of the text that stays. Two results that differ in more of it are simply different. */
const LARGEST_NOTICE_SHARE = 0.25;

/** Gives the newest results of a turn that its repeat has cut short, or has replaced as the first run did only later. */
export function shortenedResults({ before }: Rerun): (turn: Turn, repeat: Turn) => Block[] {
  const hashesOf = (blocks: Block[]): Set<string> => new Set(blocks.map(({ content }) => content.hash));
  const firstSent = hashesOf(distinctBlocks(before, newestOf));
  const inHistory = hashesOf(distinctBlocks(before, ({ messages }) => messages.slice()));
  const isPlaceholder = ({ content: { hash } }: Block): boolean => inHistory.has(hash) && !firstSent.has(hash);
  return (turn, repeat) =>
    resultsOf(turn).filter((result) => {
      const again = resultsOf(repeat).find(({ content }) => content.callId === result.content.callId);
      return again !== undefined && (isPlaceholder(again) || isCutShort(result, again));
    });
}

function resultsOf({ prompt }: Turn): Block[] {
  return newestOf(prompt).filter(({ content }) => content.kind === 'result' && content.callId);
}

/** Whether `again` is the start of `result` and at most a short notice, with more than twice that left out. */
function isCutShort(result: Block, again: Block): boolean {
  const whole = ownWords(result);
  const part = ownWords(again);
  const shared = commonPrefix(whole, part);
  const notice = part.length - shared;
  const isShortNotice = notice <= Math.min(LONGEST_NOTICE, shared * LARGEST_NOTICE_SHARE);
  return isShortNotice && whole.length - shared > 2 * notice;
}

function ownWords({ content }: Block): string {
  const own = sentencesOf(content).filter(({ isReminder }) => !isReminder);
  return own.map(({ timeless }) => timeless).join(' ');
}
