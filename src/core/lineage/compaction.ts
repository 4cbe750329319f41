import { once } from '../base/memoise';
import { commonPrefix, commonSuffix } from '../diff/text';
import { isReply, sameContents, type Block, type Content } from '../model/block';
import { nextReply } from '../model/history';
import type { Prompt } from '../model/prompt';
import type { Link, Turn } from '../turns/turn';
import { systemText } from './purpose';

const SUMMARY =
  /^\W*(conversation[ _-])?summary\b|(conversation|session|context|history|messages|language model)[^]{0,200}?(summary|summari[sz]ed|compacted)|summary of[^]{0,40}(conversation|session|history|earlier|previous|so far)|(对话|会话|会話)[^]{0,20}(摘要|总结|要約)/i;
/** One of these is in every match, and is far quicker to rule out. */
const ITS_WORDS = /summar|compacted|摘要|总结|要約/i;
const ASKS_FOR_ONE = /\b(write|give|make|create|provide|produce|generate|need|want)( [\w-]+){0,4} summary/i;

/** How much of a text's start tells whether it is a summary. */
const OPENING = 500;
/** A shorter change to the system prompt is a value, and no summary. */
const SHORTEST = 24;
/** A summary stands among this many blocks at the start of a history. */
const MOST_SEARCHED = 40;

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
  const { parent } = link;
  // A summary among the blocks that go on unchanged from the parent is nothing new.
  if (isExact && parent && isSummaryKept(prompt, parent.prompt, link.retoldBlocks)) return undefined;
  const summary = summaryIn(prompt, isExact ? 0 : link.retoldBlocks);
  const isNew = summary && !(parent && holds(parent, summary));
  if (!isNew && (isExact || !parent || !addsSummaryToSystem(parent.prompt, prompt))) return undefined;
  const previous = (isExact ? undefined : parent) ?? latest();
  if (!previous || (isNew && holds(previous, summary))) return undefined;
  if (isNew && summary.content.kind === 'compaction') return previous;
  // A summary that is written anew for every request is a sliding window, and costs as much.
  if (previous === parent && !isExact && hasNewSummary(previous)) return undefined;
  const { messages } = previous.prompt;
  const kept = new Set(prompt.messages.slice().map(({ content }) => content));
  // A reply that happens to speak of a summary continues its parent, and loses none of the earlier replies.
  const isOwnReply = isExact && isNew && isReply(summary) && parent === previous;
  return !isOwnReply && messages.some((block) => isReply(block) && !kept.has(block.content)) ? previous : undefined;
}

/** Whether the blocks that could be a summary all lie in a start of `retoldBlocks` blocks that both prompts have. */
function isSummaryKept({ system, messages }: Prompt, earlier: Prompt, retoldBlocks: number): boolean {
  const isCompaction = ({ content }: Block): boolean => content.kind === 'compaction';
  return (
    nextReply(messages, 0) < retoldBlocks &&
    sameContents(system, earlier.system) &&
    messages.sameLength(earlier.messages) >= retoldBlocks &&
    !(messages.has('compaction') && messages.slice(retoldBlocks).some(isCompaction))
  );
}

function summaryIn({ system, messages }: Prompt, retoldBlocks: number): Block | undefined {
  if (messages.has('compaction')) return messages.findLast(({ content }) => content.kind === 'compaction');
  const replaced = messages.take(Math.min(MOST_SEARCHED, Math.max(nextReply(messages, 0) + 1, retoldBlocks)));
  return replaced.findLast(readsAsSummary) ?? system.findLast((block, i) => i > 0 && readsAsSummary(block));
}

/** LangGraph's recipe, among others, appends the summary to the one system prompt. */
function addsSummaryToSystem(earlier: Prompt, later: Prompt): boolean {
  if (sameContents(earlier.system, later.system)) return false;
  const before = systemText(earlier);
  const after = systemText(later);
  const start = commonPrefix(before, after);
  const added = after.length - start - commonSuffix(before, after, start);
  const lineAbove = after.lastIndexOf('\n', after.lastIndexOf('\n', start) - 1) + 1;
  return added >= SHORTEST && isSummary(after.slice(Math.max(lineAbove, start - OPENING / 2), start + added));
}

function hasNewSummary({ prompt, parent, retoldBlocks }: Turn): boolean {
  if (!parent) return false;
  const summary = summaryIn(prompt, retoldBlocks);
  return (summary && !holds(parent, summary)) || addsSummaryToSystem(parent.prompt, prompt);
}

const isSummaryText = once((content: Content) => isSummary(content.text));

function readsAsSummary({ content }: Block): boolean {
  return content.text !== '' && isSummaryText(content);
}

function isSummary(text: string): boolean {
  const opening = text.slice(0, OPENING);
  const found = ITS_WORDS.test(opening) ? SUMMARY.exec(opening) : null;
  return found !== null && !ASKS_FOR_ONE.test(opening.slice(0, found.index + found[0].length));
}

function holds({ prompt }: Turn, { content }: Block): boolean {
  return [prompt.messages, prompt.system].some((blocks) => blocks.some((block) => block.content === content));
}
