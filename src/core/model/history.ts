// Where the replies lie in a history.
import { isReply, type Block } from './prompt';

/** The index of what a history added after its last reply. */
export function tailStart(history: Block[]): number {
  const lastAsked = history.findLastIndex((block) => !isReply(block));
  return history.findLastIndex((block, i) => i < lastAsked && isReply(block)) + 1;
}

export function nextReply(history: Block[], from: number): number {
  let i = from;
  while (i < history.length && !isReply(history[i] as Block)) i++;
  return i;
}

/** The index of the last reply's first block, or 0 where there is no reply. */
export function lastReplyStart(history: Block[]): number {
  let i = tailStart(history);
  while (i > 0 && isReply(history[i - 1] as Block)) i--;
  return i;
}
