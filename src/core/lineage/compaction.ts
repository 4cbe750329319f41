import { isReply, textOf, type Block, type Prompt } from '../prompt';
import type { Link, Turn } from '../turn';
import { nextReply } from './overlap';

const SUMMARY =
  /^\W*(conversation[ _-])?summary\b|(conversation|session|context|history|messages|language model)[^]{0,200}(summary|summari[sz]ed|compacted)|summary of[^]{0,40}(conversation|session|history|earlier|previous|so far)/i;

/**
 * The turn whose history this prompt replaces with a summary, if it does. `latest` is the newest turn of the same
 * thread, since after a compaction the history no longer leads to it.
 */
export function compactedTurn(
  prompt: Prompt,
  link: Link,
  isExact: boolean,
  latest: () => Turn | undefined,
): Turn | undefined {
  const { parent, reach } = link;
  const replaced = prompt.messages.slice(0, Math.max(nextReply(prompt.messages, 0) + 1, isExact ? 0 : reach));
  const summary =
    prompt.messages.findLast(({ content }) => content.kind === 'compaction') ??
    [...prompt.system.slice(1), ...replaced.slice(0, 40)].findLast(isSummary);
  if (!summary || (parent && holds(parent, summary))) return undefined;
  const previous = (isExact ? undefined : parent) ?? latest();
  if (!previous || holds(previous, summary)) return undefined;
  if (summary.content.kind === 'compaction') return previous;
  const { messages } = previous.prompt;
  const kept = new Set(prompt.messages.map(({ content }) => content));
  // A reply that happens to speak of a summary continues its parent, and loses none of the earlier replies.
  const isOwnReply = isExact && isReply(summary) && parent === previous;
  return !isOwnReply && messages.some((block) => isReply(block) && !kept.has(block.content)) ? previous : undefined;
}

function isSummary({ content }: Block): boolean {
  return SUMMARY.test(textOf(content).slice(0, 500));
}

function holds({ prompt }: Turn, { content }: Block): boolean {
  return [prompt.messages, prompt.system].some((blocks) => blocks.some((block) => block.content === content));
}
