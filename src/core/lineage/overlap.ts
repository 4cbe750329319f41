import { startsWithReminder } from '../base/prose';
import { render } from '../diff/render';
import { isSimilar } from '../diff/text';
import { isReply, type Block } from '../model/block';
import { lastReplyStart, nextReply, tailStart, type History } from '../model/history';
import { isReminder } from './purpose';

export interface Overlap {
  /** How many blocks of the later history retell the earlier one. */
  retoldBlocks: number;
  /** How many of those the earlier one has too. */
  matched: number;
}

const LEAST_SHARE = 0.4;
const LEAST_GROWN = 40;
const LEAST_QUOTED = 20;
const NEAR = 6;

/**
 * Whether `later` goes on from `earlier` although it changed some of it. It does where it holds the last thing that
 * `earlier` asked, with a reply after it. Another question in that place is a branch, and continues nothing.
 */
export function overlap(earlier: History, later: History): Overlap | null {
  const tail = earlier.slice(tailStart(earlier));
  const asked = tail.some(isAsked) ? tail.filter(isAsked) : tail;
  const answered = later.take(lastReplyStart(later));
  for (const [k, anchor] of [...asked.entries()].reverse()) {
    const place =
      anchor.content.kind === 'result' ? placeOfResult(anchor, earlier, answered) : placeOf(anchor, earlier, answered);
    if (place < 0) continue;
    const retoldBlocks = nextReply(later, place);
    const same = Math.min(earlier.sameLength(later), retoldBlocks);
    const isKnown = knownIn(earlier, same);
    const isReplaced = later
      .slice(place + 1, retoldBlocks)
      .some((block) => !isKnown(block) && isAsked(block) && block.content.kind !== 'result');
    if (k < asked.length - 1 && isReplaced) return null;
    const matched =
      same + later.slice(same, retoldBlocks).filter((block, i) => same + i === place || isKnown(block)).length;
    return anchor.content.callId || matched >= retoldBlocks * LEAST_SHARE ? { retoldBlocks, matched } : null;
  }
  return null;
}

/**
 * Whether `earlier` is a side call that quotes the chat which `later` holds. It was sent after a reply that it quotes,
 * so it cannot be the request that led to that reply.
 */
export function quotesReply(earlier: History, later: History, { retoldBlocks }: Overlap): boolean {
  if (!earlier.last || earlier.lastReply >= 0) return false;
  const reply = later.slice(retoldBlocks).find((block) => isReply(block) && block.content.text);
  const said = reply?.content.text ?? '';
  return (
    said.length >= LEAST_QUOTED &&
    !later.some(({ content }) => content === earlier.last?.content) &&
    earlier.last.content.text.includes(said)
  );
}

/** Where a history that keeps all of `earlier`, with blocks put in between, is done with it. */
export function keptWhole(earlier: History, later: History): Overlap | null {
  const kept = earlier.slice();
  let matched = 0;
  for (const [i, { content }] of later.slice().entries()) {
    if (content !== kept[matched]?.content) continue;
    matched++;
    if (matched === kept.length) return { retoldBlocks: i + 1, matched };
  }
  return null;
}

/** Tells the histories from which `later` differs only by more text at its end. A short text may start another by chance. */
export function growthTest(later: History): (earlier: History) => boolean {
  const after = later.last ? later.last.content.text : '';
  return (earlier) => {
    if (earlier.length !== later.length || !earlier.last) return false;
    const before = earlier.last.content.text;
    if (before.length < LEAST_GROWN || after.length <= before.length) return false;
    return after.startsWith(before) && later.startsWith(earlier.parent);
  };
}

/** Reminders and loaded tools come and go beside what was asked. */
function isAsked(block: Block): boolean {
  return !isReminder(block) && block.content.kind !== 'tool';
}

function placeOf({ content: anchor }: Block, earlier: History, history: History): number {
  const exact = history.findLastIndex(({ content }) => content === anchor);
  const text = anchor.text;
  if (exact >= 0 || !text) return exact;
  // The same words may have been said before, so a question that only lost its reminder is told by its place.
  const place = earlier.findLastIndex(({ content }) => content === anchor);
  const there = history.at(place);
  const bare = there && there.content.text;
  const isInPlace = place > 0 && history.at(place - 1)?.content === earlier.at(place - 1)?.content;
  if (bare && isInPlace && text.startsWith(bare) && startsWithReminder(text.slice(bare.length))) return place;
  const isEdited = ({ content }: Block): boolean => {
    const stored = content.text;
    if (content.role !== anchor.role || !stored) return false;
    if (!isSimilar(text, stored) && !text.includes(stored) && !stored.includes(text)) return false;
    // What the earlier history has too, such as a worked example, only resembles its question.
    return !earlier.some((block) => block.content === content);
  };
  const near = Math.max(tailStart(history), history.length - NEAR);
  const edited = history.slice(near).findLastIndex(isEdited);
  return edited < 0 ? -1 : near + edited;
}

function placeOfResult(anchor: Block, earlier: History, history: History): number {
  const { content: own } = anchor;
  const exact = history.findLastIndex(
    ({ content }) => content === own || (own.callId && content.callId === own.callId && content.kind === 'result'),
  );
  if (exact >= 0 || earlier.at(0)?.content !== history.at(0)?.content) return exact;
  // Gemini's calls need no ids, and some adapters make up new ones for each request. Its place tells the result then.
  const place = earlier.findLastIndex((block) => block === anchor);
  const other = history.at(place)?.content;
  if (other?.kind !== 'result') return -1;
  const isSameCall = earlier.at(place - 1)?.content === history.at(place - 1)?.content;
  return isSameCall || render(own).replace(own.callId ?? '', '') === render(other).replace(other.callId ?? '', '')
    ? place
    : -1;
}

/** The first `same` blocks of the history are seldom the ones asked for, and are searched only where no other matches. */
function knownIn(history: History, same: number): (block: Block) => boolean {
  const known = new Set<unknown>();
  for (const { content } of history.slice(same)) known.add(content).add(content.callId ?? content);
  return ({ content }) =>
    known.has(content) ||
    known.has(content.callId) ||
    history
      .take(same)
      .some(({ content: other }) => other === content || (content.callId && other.callId === content.callId));
}
