import { memoisedLast } from '../base/memoise';
import type { Block, Mark } from '../model/block';
import { blockAt, headLength, type Layers, type Prompt } from '../model/prompt';
import { LOOKBACK, type Rules } from '../providers/provider';

export interface Breakpoint {
  /** The block that ends the entry, counted over tools, system and messages. */
  index: number;
  /** Seconds. */
  ttl: number;
}

export interface BreakpointPlan {
  /** Where the request stores an entry, in order. */
  writes: Breakpoint[];
  /** Whether the request looks for an entry that ends at a block. */
  probes: (index: number) => boolean;
}

interface Marked {
  index: number;
  block: Block;
  mark: Mark;
}

const OPENAI = { marksWritten: 4, firstMarksRead: 2, newestMarksRead: 50 };

/** Where a request reads and writes. */
export function planOf(prompt: Prompt, rules: Rules): BreakpointPlan {
  if (rules.bypassesCache) return { writes: [], probes: () => false };
  if (prompt.caching.turnedOffBy) return { writes: [], probes: () => true };
  if (rules.entries === 'anywhere') return planAnywhere(prompt, rules);
  return rules.entries === 'marked' ? planAtMarks(prompt, rules) : planAtMessages(prompt, rules);
}

function planAnywhere(prompt: Prompt, rules: Rules): BreakpointPlan {
  const { automatic, ttl = rules.ttl } = prompt.caching;
  const last = headLength(prompt) + prompt.messages.length - 1;
  // A request can shorten such a cache's lifetime, but lengthen it only where the provider offers that.
  const asked = automatic?.ttl ?? ttl;
  const isGranted = rules.longTtl !== undefined || (rules.provider === 'openai' && asked < rules.ttl);
  return { writes: last < 0 ? [] : [{ index: last, ttl: isGranted ? asked : rules.ttl }], probes: () => true };
}

function planAtMarks(prompt: Prompt, rules: Rules): BreakpointPlan {
  const { automatic, ttl = rules.ttl } = prompt.caching;
  const marks = explicitPoints(prompt, rules);
  const writes = automatic ? withPoint(marks, lastMarkable(prompt), automatic.ttl ?? ttl) : marks;
  const probes = (index: number): boolean => {
    for (const point of writes) {
      if (point.index >= index && positionsBetween(prompt, index, point.index) < LOOKBACK) return true;
    }
    return false;
  };
  return { writes, probes };
}

/** OpenAI stores an entry at the end of a message, and at explicit markers. */
function planAtMessages(prompt: Prompt, rules: Rules): BreakpointPlan {
  const { explicitOnly, ttl = rules.ttl } = prompt.caching;
  const marks = explicitPoints(prompt, rules);
  const readMarks = [...marks.slice(0, OPENAI.firstMarksRead), ...marks.slice(-OPENAI.newestMarksRead)];
  const read = readMarks.map(({ index }) => index);
  if (explicitOnly) return { writes: marks.slice(-OPENAI.marksWritten), probes: (index) => read.includes(index) };

  const opening = headLength(prompt) - 1;
  const ends: number[] = [];
  for (let i = opening + prompt.messages.length; i > opening && ends.length <= LOOKBACK; i--) {
    if (endsEligibleMessage(prompt, i)) ends.push(i);
  }
  const explicit = marks.slice(1 - OPENAI.marksWritten);
  // OpenAI's guide names no entry at the end of the system prompt, but measured bills show one.
  const withOpening = prompt.system.length ? withPoint(explicit, opening, ttl) : explicit;
  return {
    writes: withPoint(withOpening, ends[0] ?? opening, ttl),
    probes: (index) => index === opening || ends.includes(index) || read.includes(index),
  };
}

function explicitPoints(prompt: Prompt, rules: Rules): Breakpoint[] {
  const { ttl = rules.ttl } = prompt.caching;
  const all = marksOf(prompt);
  const marks = rules.ignoresMessageMarks ? all.filter(({ mark }) => !mark.isOnMessage) : all;
  return marks.map(({ index, mark }) => ({ index, ttl: rules.longTtl ? (mark.ttl ?? ttl) : rules.ttl }));
}

function withPoint(points: Breakpoint[], index: number, ttl: number): Breakpoint[] {
  if (index < 0 || points.some((point) => point.index === index)) return points;
  return [...points, { index, ttl }].sort((a, b) => a.index - b.index);
}

/** The marked blocks of a prompt, in order. */
export function marksOf(prompt: Layers): Marked[] {
  const marks: Marked[] = [];
  const head = headLength(prompt);
  for (let start = prompt.messages.marked; start?.last?.mark; start = start.parent.marked) {
    marks.push({ index: head + start.length - 1, block: start.last, mark: start.last.mark });
  }
  return marksInHead(prompt.tools, prompt.system).concat(marks.reverse());
}

const marksInHead = memoisedLast((tools: Block[], system: Block[]) => {
  const marks: Marked[] = [];
  tools.concat(system).forEach((block, index) => {
    if (block.mark) marks.push({ index, block, mark: block.mark });
  });
  return marks;
});

export function isMarkable({ content }: Block): boolean {
  return content.kind !== 'thinking' && content.kind !== 'control' && content.value.text !== '';
}

/** The index of the last block before `end` that can bear a breakpoint, or -1. */
export function lastMarkable(prompt: Layers, end = headLength(prompt) + prompt.messages.length): number {
  for (let index = end - 1; index >= 0; index--) {
    const block = blockAt(prompt, index);
    if (block && isMarkable(block)) return index;
  }
  return -1;
}

/** On Claude, a run of tool calls or of tool results is one position of the lookback. */
function positionsBetween(prompt: Layers, from: number, to: number): number {
  let positions = 0;
  for (let i = to; i > from && positions < LOOKBACK; i--) {
    const kind = blockAt(prompt, i)?.content.kind;
    const before = blockAt(prompt, i - 1)?.content;
    const isInRun = (kind === 'call' || kind === 'result') && kind === before?.kind;
    if (!isInRun && kind !== 'control' && kind !== 'tool') positions++;
    else if (kind === 'tool' && before?.role === 'tools') positions++;
  }
  return positions;
}

/** A user message, or the last of a run of tool outputs. */
function endsEligibleMessage(prompt: Layers, i: number): boolean {
  const block = blockAt(prompt, i);
  if (!block?.endsMessage) return false;
  const { role } = block.content;
  return role === 'tool' ? blockAt(prompt, i + 1)?.content.role !== 'tool' : role === 'user';
}
