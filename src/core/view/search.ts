import { Chain } from '../base/chain';
import { excerpt } from '../base/format';
import { cutPoint } from '../base/graphemes';
import { render } from '../diff/render';
import type { Block, Content } from '../model/block';
import { hasSameHead } from '../model/prompt';
import { shownPrompt } from '../turns/shown';
import { calledName } from '../turns/tool-calls';
import type { Turn } from '../turns/turn';
import { labelOf } from './block-names';
import { patternOf } from './labels';

/** A turn at which a text enters the prompt or leaves it. */
export interface Sighting {
  turn: Turn;
  /** `again`: the turn before had the text too, and this one has it in a further block. */
  event: 'appears' | 'again' | 'disappears';
  /** The block that holds it, or held it last. */
  block: Block;
}

/** The blocks of a prompt that hold a text: among its tools and system prompt, and among its messages. */
interface Holders {
  head: Block[];
  said: Chain<{ block: Block; index: number }>;
}

const BEFORE = 30;
const EXCERPT = 140;

/** Compares each turn with its parent, so that a history which is sent again and again counts once. */
export function sightingsOf(text: string, turns: Turn[]): Sighting[] {
  const holds = matcher(text);
  const none: Holders = { head: [], said: new Chain() };
  const found = new Map<Turn | null, Holders>();
  const isHolder = ({ content }: Block): boolean => holds(content);
  const sightings: Sighting[] = [];
  for (const turn of turns) {
    const { parent } = turn;
    const prompt = shownPrompt(turn);
    const earlier = parent && shownPrompt(parent);
    const before = found.get(parent) ?? none;
    const isSameHead = earlier && hasSameHead(earlier, prompt);
    const head = isSameHead ? before.head : [...prompt.tools, ...prompt.system].filter(isHolder);
    const shared = earlier ? prompt.messages.sharedLength(earlier.messages) : 0;
    let { said } = before;
    while (said.last && said.last.index >= shared) said = said.parent;
    for (const [i, block] of prompt.messages.slice(shared).entries()) {
      if (isHolder(block)) said = said.append({ block, index: shared + i });
    }
    const now = { head, said };
    found.set(turn, now);
    const was = firstOf(before);
    const is = firstOf(now);
    const fresh = was && is && freshIn(now, before);
    if (is && !was) sightings.push({ turn, event: 'appears', block: is });
    else if (was && !is) sightings.push({ turn, event: 'disappears', block: was });
    else if (fresh) sightings.push({ turn, event: 'again', block: fresh });
  }
  return sightings;
}

function firstOf({ head, said }: Holders): Block | undefined {
  return head[0] ?? said.at(0)?.block;
}

function freshIn(now: Holders, before: Holders): Block | undefined {
  const isNew = ({ content }: Block): boolean => {
    const isSame = (block: Block): boolean => block.content === content;
    return !before.said.some(({ block }) => isSame(block)) && !before.head.some(isSame);
  };
  const added = now.said.slice(now.said.sharedLength(before.said)).map(({ block }) => block);
  // A system prompt or a tool that is edited elsewhere is still the same occurrence.
  const isMore = now.head.length + now.said.length > before.head.length + before.said.length;
  return added.findLast(isNew) ?? (isMore && now.head !== before.head ? now.head.findLast(isNew) : undefined);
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
  if (kind === 'tool') return `the tool ${labelOf(block)}`;
  if (kind === 'call') return `a call of ${excerpt(calledName(block.content))}`;
  if (kind === 'result' || role === 'tool') return 'a tool result';
  if (kind === 'compaction') return 'a summary';
  if (role === 'assistant') return 'a reply';
  return role === 'user' ? 'a user message' : 'system text';
}

/** One line around the first match. */
export function excerptAround(text: string, { content }: Block): string {
  const whole = render(content);
  const start = cutPoint(whole, whole.search(patternOf(text)) - BEFORE);
  return `${start ? '…' : ''}${excerpt(whole.slice(start), EXCERPT)}`;
}
