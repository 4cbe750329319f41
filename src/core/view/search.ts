import { Chain } from '../base/chain';
import { excerpt } from '../base/format';
import { cutPoint } from '../base/graphemes';
import { render } from '../diff/render';
import type { Block, Content } from '../model/block';
import { hasSameHead } from '../model/prompt';
import { shownPrompt } from '../turns/shown';
import { calledName } from '../turns/tool-calls';
import type { Turn } from '../turns/turn';
import { blockLabel } from './block-names';
import { patternOf } from './labels';

/** A turn at which a text enters the prompt or leaves it. */
export interface Sighting {
  turn: Turn;
  /** `again`: the turn before had the text too, and this one has it in a further block. */
  event: 'appears' | 'again' | 'disappears';
  /** The block that holds it, or held it last. */
  block: Block;
}

/** The blocks of a prompt that hold the text. */
interface Matches {
  /** Among its tools and its system prompt. */
  head: Block[];
  /** Each with its index in the history. */
  messages: Chain<{ block: Block; index: number }>;
}

const CHARS_BEFORE_MATCH = 30;
const EXCERPT_CHARS = 140;

/** Compares each turn with its parent, so that a history which is sent again and again counts once. */
export function sightingsOf(text: string, turns: Turn[]): Sighting[] {
  const holdsText = matcher(text);
  const none: Matches = { head: [], messages: new Chain() };
  const matchesByTurn = new Map<Turn | null, Matches>();
  const sightings: Sighting[] = [];
  for (const turn of turns) {
    const before = matchesByTurn.get(turn.parent) ?? none;
    const now = matchesIn(turn, before, holdsText);
    matchesByTurn.set(turn, now);
    const change = changeBetween(before, now);
    if (change) sightings.push({ turn, ...change });
  }
  return sightings;
}

/** Searches only what the turn does not share with its parent. */
function matchesIn(turn: Turn, inParent: Matches, holdsText: (content: Content) => boolean): Matches {
  const prompt = shownPrompt(turn);
  const parentPrompt = turn.parent && shownPrompt(turn.parent);
  let { head, messages } = inParent;
  if (!parentPrompt || !hasSameHead(parentPrompt, prompt)) {
    head = [...prompt.tools, ...prompt.system].filter(({ content }) => holdsText(content));
  }
  const shared = parentPrompt ? prompt.messages.sharedLength(parentPrompt.messages) : 0;
  while (messages.last && messages.last.index >= shared) messages = messages.parent;
  for (const [offset, block] of prompt.messages.slice(shared).entries()) {
    if (holdsText(block.content)) messages = messages.append({ block, index: shared + offset });
  }
  return { head, messages };
}

function changeBetween(before: Matches, now: Matches): Omit<Sighting, 'turn'> | undefined {
  const firstBefore = firstOf(before);
  const firstNow = firstOf(now);
  if (!firstBefore) return firstNow && { event: 'appears', block: firstNow };
  if (!firstNow) return { event: 'disappears', block: firstBefore };
  const added = lastAddedMatch(before, now);
  return added && { event: 'again', block: added };
}

function firstOf({ head, messages }: Matches): Block | undefined {
  return head[0] ?? messages.at(0)?.block;
}

function lastAddedMatch(before: Matches, now: Matches): Block | undefined {
  const isNew = ({ content }: Block): boolean => {
    const isSame = (block: Block): boolean => block.content === content;
    return !before.messages.some(({ block }) => isSame(block)) && !before.head.some(isSame);
  };
  const unshared = now.messages.slice(now.messages.sharedLength(before.messages));
  const inMessages = unshared.map(({ block }) => block).findLast(isNew);
  if (inMessages) return inMessages;
  // An edit elsewhere in a system prompt or a tool makes a new block, but no further match.
  const hasMoreMatches = now.head.length + now.messages.length > before.head.length + before.messages.length;
  return hasMoreMatches && now.head !== before.head ? now.head.findLast(isNew) : undefined;
}

/** Whether a block holds a text. Each distinct block is looked through once. */
export function matcher(text: string): (content: Content) => boolean {
  const pattern = patternOf(text);
  const known = new Map<Content, boolean>();
  return (content) => {
    const holds = known.get(content) ?? (content.kind !== 'gap' && render(content).search(pattern) >= 0);
    known.set(content, holds);
    return holds;
  };
}

export function describeSighting({ event, block }: Sighting): string {
  const words = { appears: 'first appears in', again: 'appears again in', disappears: 'disappears from' };
  return `${words[event]} ${holderOf(block)}`;
}

function holderOf(block: Block): string {
  const { kind, role } = block.content;
  if (kind === 'tool') return `the tool ${blockLabel(block)}`;
  if (kind === 'call') return `a call of ${excerpt(calledName(block.content))}`;
  if (kind === 'result' || role === 'tool') return 'a tool result';
  if (kind === 'compaction') return 'a summary';
  if (role === 'assistant') return 'a reply';
  return role === 'user' ? 'a user message' : 'system text';
}

/** One line around the first match. */
export function excerptAround(text: string, { content }: Block): string {
  const whole = render(content);
  const start = cutPoint(whole, whole.search(patternOf(text)) - CHARS_BEFORE_MATCH);
  return `${start ? '…' : ''}${excerpt(whole.slice(start), EXCERPT_CHARS)}`;
}
