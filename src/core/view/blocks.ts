import { toolName } from '../apis/message';
import { count, excerpt } from '../base/format';
import type { Outline } from '../diff/changes';
import { render } from '../diff/render';
import { tokenDiff, type Chunk, type Piece } from '../diff/token-diff';
import { textOf, type Block } from '../model/block';
import type { PromptLayer } from '../model/exchange';
import { blocksOf, LAYERS, type Prompt } from '../model/prompt';
import type { Turn } from '../turns/turn';

/** `lost`: the same as before, but paid for again. `same`: the same, and nothing could have been read. A block that moved has `left` one place and `arrived` at another. */
export type BlockStatus = 'read' | 'lost' | 'same' | 'new' | 'edited' | 'added' | 'removed' | 'left' | 'arrived';

/** A block of either prompt, in the order in which a diff shows them. */
export interface Placed {
  layer: PromptLayer;
  status: BlockStatus;
  before?: Block;
  after?: Block;
  /** Its stretch of the later prompt, in tokens. */
  start: number;
  end: number;
  hasBreakpoint: boolean;
}

/** Characters of changed text beyond the tokenised part: in all, and at least for each change. */
const MOST_PLAIN = 40_000;
const PLAIN_START = 300;

const KINDS: Partial<Record<Block['content']['kind'], string>> = {
  call: 'tool call',
  result: 'tool result',
  thinking: 'thinking',
  compaction: 'compaction',
  gap: 'not captured',
};

export function placeBlocks(turn: Turn, changes: Outline | undefined, read: number): Placed[] {
  const { prompt, cache } = turn;
  const breakpoints = new Set(
    turn.rules.entries === 'anywhere' || prompt.missing.includes('messages')
      ? []
      : cache.writes.map(({ index }) => index),
  );
  const placed: Placed[] = [];
  let flat = 0;
  // An added block was never cached, so the loss lies in the blocks around it.
  let lostEnd = read + turn.lost;
  const add = (layer: PromptLayer, status: BlockStatus | undefined, before?: Block, after?: Block): void => {
    const start = cache.sizes.upTo(flat - 1);
    const end = after ? cache.sizes.upTo(flat) : start;
    const isRead = read > 0 && (start + end) / 2 <= read;
    const own = status ?? (isRead ? 'read' : start < lostEnd - 0.5 ? 'lost' : 'same');
    if (own === 'added' && start < lostEnd) lostEnd += Math.max(0, end - Math.max(start, read));
    placed.push({
      layer,
      status: own,
      before,
      after,
      start,
      end,
      hasBreakpoint: Boolean(after) && breakpoints.has(flat),
    });
    if (after) flat++;
  };
  for (const layer of LAYERS) {
    const rows = changes?.rows.filter((row) => row.layer === layer) ?? [];
    const known = changes?.before[layer].length ?? 0;
    const gone = new Set(rows.map(({ before, after }) => !after && before?.content));
    const come = new Set(rows.map(({ before, after }) => !before && after?.content));
    const isMoved = ({ content }: Block): boolean => gone.has(content) && come.has(content);
    let [from, to] = [0, 0];
    const addEqual = (until: number): void => {
      for (; to < until; to++) add(layer, from++ < known ? undefined : 'new', undefined, prompt[layer].at(to));
    };
    for (const { before, after, to: place } of rows) {
      addEqual(place);
      const unpaired = before ? (isMoved(before) ? 'left' : 'removed') : after && isMoved(after) ? 'arrived' : 'added';
      add(layer, before && after ? 'edited' : unpaired, before, after);
      [from, to] = [from + Number(Boolean(before)), to + Number(Boolean(after))];
    }
    addEqual(prompt[layer].length);
  }
  return placed;
}

/** The stretches of the later prompt that were lost, in tokens. */
export function lostSpans(placed: Placed[], read: number, lost: number): [start: number, end: number][] {
  if (!placed.some(({ status }) => status === 'added')) return lost ? [[read, read + lost]] : [];
  const spans: [number, number][] = [];
  let left = lost;
  for (const block of placed.filter(({ status }) => status !== 'added' && status !== 'new')) {
    const start = Math.max(Math.round(block.start), read);
    const end = Math.min(Math.round(block.end), start + left);
    if (end <= start) continue;
    left -= end - start;
    const last = spans.at(-1);
    if (last?.[1] === start) last[1] = end;
    else spans.push([start, end]);
  }
  return spans;
}

export function labelOf(block: Block): string {
  const { kind, role, name } = block.content;
  if (kind === 'tool') return excerpt(toolName(block));
  const what = KINDS[kind] ?? (kind === 'control' ? `${role} settings` : role);
  return excerpt(name ? `${what} ${name}` : what);
}

export function previewOf({ content }: Block): string {
  if (content.kind === 'gap') return '';
  const { description, thinking, input, content: inner, output } = content.value;
  const [part] = [inner, output].filter(Array.isArray).flat() as { text?: unknown }[];
  const own = [textOf(content), description, thinking, part?.text, input && JSON.stringify(input)].find(
    (text) => text && typeof text === 'string',
  );
  return excerpt(typeof own === 'string' ? own : render(content), 100);
}

export function chunksOf({ status, before, after }: Placed): Chunk[] {
  const [old, fresh] = [before, after].map((block) => (block ? render(block.content) : ''));
  const text = fresh || old || '';
  const chunks = ['edited', 'added', 'removed'].includes(status)
    ? tokenDiff(old ?? '', fresh ?? '')
    : tokenDiff(text, text);
  if (status !== 'edited' || chunks.some((chunk) => 'before' in chunk)) return shortened(chunks);
  // Two values can read alike, such as a number and its string.
  return tokenDiff(JSON.stringify(before?.content.value, null, 2), JSON.stringify(after?.content.value, null, 2));
}

/** Nobody reads a rewritten block of this size in a panel, and sending it there would take longer than the diff. */
function shortened(chunks: Chunk[]): Chunk[] {
  let room = MOST_PLAIN;
  const cut = (piece: Piece): Piece => {
    const kept = piece.plain ? Math.max(room, PLAIN_START) : Infinity;
    if (piece.plain) room -= piece.text.length;
    if (piece.text.length <= kept) return piece;
    const rest = `⋯ ${count(piece.text.length - kept)} more characters, which the text diff shows ⋯`;
    return { ...piece, text: `${piece.text.slice(0, kept)}\n${rest}` };
  };
  return chunks.map((chunk) =>
    'equal' in chunk ? chunk : { before: chunk.before.map(cut), after: chunk.after.map(cut) },
  );
}

/** A whole prompt as text for a line diff. Headings hold no indexes, so that an insertion changes nothing after it. */
export function promptText(prompt: Prompt): string {
  const params = prompt.params.filter(({ value }) => value !== null && !(Array.isArray(value) && !value.length));
  const head = [
    `model: ${prompt.model ?? ''}`,
    ...params.map(({ path, value }) => `${path}: ${JSON.stringify(value)}`),
  ];
  const blocks = blocksOf(prompt).map(
    (block) => `──── ${block.content.kind === 'tool' ? 'tool ' : ''}${labelOf(block)} ────\n${render(block.content)}`,
  );
  return `${[head.join('\n'), ...blocks].join('\n\n')}\n`;
}
