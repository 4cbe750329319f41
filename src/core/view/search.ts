import { fold } from '../base/chain';
import { excerpt } from '../base/format';
import { render } from '../diff/render';
import type { Block, Content } from '../model/block';
import { type History } from '../model/history';
import type { Turn } from '../turns/turn';
import { labelOf } from './blocks';
import { patternOf } from './labels';

/** A turn at which a text enters the prompt or leaves it. */
export interface Sighting {
  turn: Turn;
  /** `again`: the turn before had the text too, and this one has it in a further block. */
  event: 'appears' | 'again' | 'disappears';
  /** The block that holds it, or held it last. */
  block: Block;
}

const BEFORE = 30;
const EXCERPT = 140;

/** Compares each turn with its parent, so that a history which is sent again and again counts once. */
export function sightingsOf(text: string, turns: Turn[]): Sighting[] {
  const holds = matcher(text);
  const found = new Map<Turn | null, Block[]>();
  const inHistory = new Map<History, Block[]>();
  const sightings: Sighting[] = [];
  for (const turn of turns) {
    const { tools, system, messages } = turn.prompt;
    const said = fold(messages, inHistory, [], (blocks, block: Block) =>
      holds(block.content) ? [...blocks, block] : blocks,
    );
    const now = [...tools, ...system].filter(({ content }) => holds(content)).concat(said);
    const before = found.get(turn.parent) ?? [];
    found.set(turn, now);
    const known = new Set(before.map(({ content }) => content));
    // A system prompt or a tool that is edited elsewhere is still the same occurrence.
    const fresh = now.findLast(
      (block) => !known.has(block.content) && (now.length > before.length || said.includes(block)),
    );
    if (now[0] && !before[0]) sightings.push({ turn, event: 'appears', block: now[0] });
    else if (before[0] && !now[0]) sightings.push({ turn, event: 'disappears', block: before[0] });
    else if (fresh) sightings.push({ turn, event: 'again', block: fresh });
  }
  return sightings;
}

/** Whether a block holds a text. Each distinct block is looked through once. */
export function matcher(text: string): (content: Content) => boolean {
  const pattern = patternOf(text);
  const known = new Map<Content, boolean>();
  return (content) => {
    let holds = known.get(content);
    if (holds === undefined)
      known.set(content, (holds = content.kind !== 'gap' && render(content).search(pattern) >= 0));
    return holds;
  };
}

export function describeSighting({ event, block }: Sighting): string {
  const words = { appears: 'first appears in', again: 'appears again in', disappears: 'disappears from' };
  return `${words[event]} ${block.content.kind === 'tool' ? 'tool ' : ''}${labelOf(block)}`;
}

/** One line around the first match. */
export function excerptAround(text: string, { content }: Block): string {
  const whole = render(content);
  const start = Math.max(0, whole.search(patternOf(text)) - BEFORE);
  return `${start ? '…' : ''}${excerpt(whole.slice(start).replace(/^[\udc00-\udfff]/, ''), EXCERPT)}`;
}
