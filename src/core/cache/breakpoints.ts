import { isReply, type Block, type Prompt } from '../model/prompt';
import { LOOKBACK, type Rules } from '../providers/provider';

export interface Breakpoint {
  /** The block that ends the entry, counted over tools, system and messages. */
  index: number;
  /** Seconds. */
  ttl: number;
}

export interface Plan {
  /** Where the request stores an entry, in order. */
  writes: Breakpoint[];
  /** Whether the request looks for an entry that ends at a block. */
  probes: (index: number) => boolean;
}

const OPENAI = { marksWritten: 4, firstMarksRead: 2, newestMarksRead: 50 };

/** Where a request reads and writes. `blocks` is the whole prompt in cache order. */
export function planOf(prompt: Prompt, blocks: Block[], rules: Rules): Plan {
  const { automatic, explicitOnly, ttl = rules.ttl } = prompt.caching;
  const last = blocks.length - 1;
  if (rules.entries === 'anywhere') {
    // A request can shorten such a cache's lifetime, but lengthen it only where the provider offers that.
    const asked = automatic?.ttl ?? ttl;
    const own = rules.longTtl || (rules.provider === 'openai' && asked < rules.ttl) ? asked : rules.ttl;
    return { writes: last < 0 ? [] : [{ index: last, ttl: own }], probes: () => true };
  }

  const marks: Breakpoint[] = [];
  blocks.forEach(({ mark }, index) => {
    if (!mark || (mark.isOnMessage && rules.ignoresMessageMarks)) return;
    marks.push({ index, ttl: rules.longTtl ? (mark.ttl ?? ttl) : rules.ttl });
  });
  const withPoint = (points: Breakpoint[], index: number, own: number): Breakpoint[] =>
    index < 0 || points.some((point) => point.index === index)
      ? points
      : [...points, { index, ttl: own }].sort((a, b) => a.index - b.index);

  if (rules.entries === 'marked') {
    const writes = automatic ? withPoint(marks, blocks.findLastIndex(isMarkable), automatic.ttl ?? ttl) : marks;
    const probes = (index: number): boolean =>
      writes.some((point) => point.index >= index && positionsBetween(blocks, index, point.index) < LOOKBACK);
    return { writes, probes };
  }

  const read = [...marks.slice(0, OPENAI.firstMarksRead), ...marks.slice(-OPENAI.newestMarksRead)].map(
    ({ index }) => index,
  );
  if (explicitOnly) return { writes: marks.slice(-OPENAI.marksWritten), probes: (index) => read.includes(index) };
  const opening = prompt.tools.length + prompt.system.length - 1;
  const ends: number[] = [];
  for (let i = last; i > opening && ends.length <= LOOKBACK; i--) if (endsEligibleMessage(blocks, i)) ends.push(i);
  return {
    writes: withPoint(marks.slice(1 - OPENAI.marksWritten), ends[0] ?? opening, ttl),
    probes: (index) => index === opening || ends.includes(index) || read.includes(index),
  };
}

/** On Claude, a run of tool calls or of tool results is one position of the lookback. */
function positionsBetween(blocks: Block[], from: number, to: number): number {
  let positions = 0;
  for (let i = to; i > from && positions < LOOKBACK; i--) {
    const kind = blocks[i]?.content.kind;
    const isInRun = (kind === 'call' || kind === 'result') && kind === blocks[i - 1]?.content.kind;
    if (!isInRun && kind !== 'control' && kind !== 'tool') positions++;
    else if (kind === 'tool' && blocks[i - 1]?.content.role === 'tools') positions++;
  }
  return positions;
}

export function isMarkable({ content }: Block): boolean {
  return content.kind !== 'thinking' && content.kind !== 'control' && content.value.text !== '';
}

/** A user message, or the last of a run of tool outputs. */
function endsEligibleMessage(blocks: Block[], i: number): boolean {
  const block = blocks[i] as Block;
  if (!block.endsMessage || isReply(block)) return false;
  return block.content.role === 'tool' ? blocks[i + 1]?.content.role !== 'tool' : block.content.role === 'user';
}
