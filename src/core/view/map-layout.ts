// What the map draws within a bar. It takes a step for each block, so it is worked out only for the turns on screen.
import { excerpt } from '../base/format';
import { memoised, once } from '../base/memoise';
import type { Row } from '../diff/align';
import { outlineBetween } from '../diff/changes';
import { render } from '../diff/render';
import { commonPrefix } from '../diff/text';
import type { Block, Content } from '../model/block';
import { headLength } from '../model/prompt';
import type { HeadSegment } from '../parts/head';
import { layerEnds, Layout } from '../parts/layout';
import type { Part, Segment } from '../parts/part';
import { isInTotals } from '../turns/totals';
import type { Turn } from '../turns/turn';
import { previewOf } from './block-names';

/** A part's place in `Layouts.parts`, and a size. */
export type Sized = [part: number, size: number];

export interface TurnLayout extends TurnMarks {
  /** The tools and the sections of the system prompt, in tokens. */
  head: Sized[];
  /** One for each block. They share the rest of the prompt in proportion to their sizes. */
  messages: Sized[];
}

/** The token positions that are marked on a turn's bar. */
export interface TurnMarks {
  n: number;
  mismatch: number | null;
  breakpoints: number[];
  /** Set where added blocks, which could not have been read, lie amid what was lost. */
  lostSpans?: [start: number, end: number][];
}

export interface Layouts {
  parts: Part[];
  turns: TurnLayout[];
}

export interface PieceText {
  /** One line. */
  preview: string;
  text: string;
}

const PREVIEW_CHARS = 100;

/** Numbers the parts of some turns, in the order in which they are met. */
export class PartTable {
  readonly parts: Part[] = [];
  private readonly indexes = new Map<string, number>();

  sized(segments: Segment[]): Sized[] {
    return segments.map(({ part, tokens }) => [this.indexOf(part), Math.round(tokens * 10) / 10]);
  }

  private indexOf(part: Part): number {
    const index = this.indexes.get(part.id) ?? this.parts.length;
    this.indexes.set(part.id, index);
    this.parts[index] = part;
    return index;
  }
}

export function layoutOf(turn: Turn, table: PartTable): TurnLayout {
  const { head, messages } = new Layout(turn);
  return { ...marksOf(turn, head), head: table.sized(head), messages: table.sized(messages.segments()) };
}

export function marksOf(turn: Turn, head: HeadSegment[]): TurnMarks {
  const earlier = turn.parent ?? turn.sibling;
  const hasChange = earlier !== null && turn.mismatch !== null && turn.lost > 0;
  const rows = hasChange ? outlineBetween(earlier, turn, turn.retoldBlocks).rows : [];
  return {
    n: turn.n,
    mismatch: hasChange ? mismatchToken(turn, rows[0], head) : null,
    breakpoints: breakpointsOf(turn),
    lostSpans: lostSpansOf(turn, rows, head),
  };
}

/** For each entry of a turn's layout, head first. Null where the log does not hold the text. */
export function textsOf(turn: Turn): (PieceText | null)[] {
  const { head, messages } = new Layout(turn);
  return [...head.map(textOfHeadSegment), ...messages.history.slice().map(textOfBlock)];
}

export function textOfHeadSegment({ part, source }: HeadSegment): PieceText | null {
  if (!source) return null;
  return part.kind === 'tool' ? textOfBlock(source.block) : textOfSection(source.text);
}

export function textOfBlock({ content }: Block): PieceText | null {
  return content.kind === 'gap' ? null : textOfContent(content);
}

const textOfSection = memoised((text): PieceText => ({ preview: excerpt(text, PREVIEW_CHARS), text }));
const textOfContent = once((content: Content): PieceText => ({ preview: previewOf(content), text: render(content) }));

function breakpointsOf(turn: Turn): number[] {
  const { rules, prompt, cache } = turn;
  if (!isInTotals(turn) || rules.entries === 'anywhere' || prompt.missing.includes('messages')) return [];
  return cache.writes.map(({ index }) => Math.round(cache.sizes.upTo(index)));
}

/** The token at which a turn first differs from the one before. `row` is the first block that differs. */
export function mismatchToken(turn: Turn, row: Row | undefined, head = new Layout(turn).head): number {
  if (turn.mismatch?.layer === 'params') return parameterToken(turn);
  // A chat template can change a prompt whose request only grew.
  if (!row) return turn.split.read;
  const [start, end] = spanOf(turn, row, head);
  if (!row.before || !row.after) return start;
  const text = render(row.after.content);
  let offset = commonPrefix(render(row.before.content), text);
  if (row.layer === 'messages') return Math.round(start + ((end - start) * offset) / Math.max(1, text.length));

  // Sections differ in their tokens per character, and the flag must land in the right one.
  let position = start;
  for (const { source, tokens } of head) {
    if (source?.block !== row.after) continue;
    if (offset < source.text.length) return Math.ceil(position + (tokens * offset) / source.text.length);
    offset -= source.text.length;
    position += tokens;
  }
  return end - 1;
}

/** A parameter has no place in the prompt, so it stands at the start of the first layer that it loses. */
function parameterToken(turn: Turn): number {
  const { tools, system } = layerEnds(turn);
  const name = turn.params.find(({ path }) => path === turn.mismatch?.path)?.name;
  const layer = (name && turn.rules.invalidates[name]) ?? 'tools';
  return Math.round({ tools: 0, system: tools, messages: system }[layer]);
}

/** The tokens of the block that stands in a row's place in the later prompt. */
function spanOf({ prompt, cache }: Turn, { layer, to }: Row, head: HeadSegment[]): [start: number, end: number] {
  if (layer === 'messages') {
    const index = headLength(prompt) + to;
    return [Math.round(cache.sizes.upTo(index - 1)), Math.round(cache.sizes.upTo(index))];
  }
  const tokensBefore = (index: number): number =>
    Math.round(head.slice(0, index).reduce((sum, { tokens }) => sum + tokens, 0));
  const block = prompt[layer][to];
  if (!block) {
    const layerEnd = tokensBefore(head.findLastIndex(({ part }) => part.layer === layer || part.layer === 'tools') + 1);
    return [layerEnd, layerEnd];
  }
  const isOwn = ({ source }: HeadSegment): boolean => source?.block === block;
  return [tokensBefore(Math.max(0, head.findIndex(isOwn))), tokensBefore(head.findLastIndex(isOwn) + 1)];
}

function lostSpansOf(turn: Turn, rows: Row[], head: HeadSegment[]): TurnLayout['lostSpans'] {
  const gone = new Set(rows.map(({ before }) => before?.content));
  const added = rows.filter(({ before, after }) => !before && !gone.has(after?.content));
  if (added.length === 0) return undefined;
  const spans: [number, number][] = [];
  let position = turn.split.read;
  let left = turn.lost;
  for (const row of added) {
    const [start, end] = spanOf(turn, row, head);
    const length = Math.min(left, start - position);
    if (length > 0) {
      spans.push([position, position + length]);
      left -= length;
    }
    position = Math.max(position, end);
  }
  if (left > 0) spans.push([position, Math.min(turn.split.prompt, position + left)]);
  return spans;
}
