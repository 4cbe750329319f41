// Shares a turn's billed tokens between its recorded messages and the part of the prompt that the log lacks.
import { Chain } from '../base/chain';
import { isObject, type Json } from '../base/json';
import { sum } from '../base/sum';
import { estimateBlock } from '../cache/estimate';
import type { Sizes } from '../cache/sizes';
import type { Block } from '../model/block';
import type { History } from '../model/history';
import type { Layers } from '../model/prompt';
import type { Tokenizer } from '../providers/provider';

export interface RecordSizes {
  messages: History;
  /** The tokens ahead of the messages. */
  head: number;
  /** The tokens up to each block of the messages, before `scale`. */
  ends: Chain<number>;
  /** Below 1 once the prompt has shrunk while the record grew, as when a client clears old tool results. */
  scale: number;
  /** A bill has shown how large the head is. */
  isBilled: boolean;
}

/** Lengths only share out what a bill states, which spares tokenising a long transcript. */
const USUAL_CHARS_PER_TOKEN = 3;
const MEDIA_CHARS = 4000;
/** A prompt that grew by more than a token for each character, and this many besides, grew outside the record. */
const UNRECORDED_TOKENS = 1000;

/** For the first turn of a conversation: the head is what the bill leaves over. */
export function firstRecordSizes(messages: History, billed: number | undefined, tokenizer: Tokenizer): RecordSizes {
  const estimates = messages.slice().map(({ content }) => estimateBlock(content, tokenizer));
  const estimate = sum(estimates);
  const tokens = Math.min(estimate, billed ?? estimate);
  const ends = extended(new Chain(), estimates, tokens);
  return { messages, head: (billed ?? estimate) - tokens, ends, scale: 1, isBilled: billed !== undefined };
}

/** For a later turn: its new blocks share what the prompt grew by. */
export function nextRecordSizes(before: RecordSizes, messages: History, billed: number | undefined): RecordSizes {
  const kept = before.ends.take(messages.sameLength(before.messages));
  const keptTokens = (kept.last ?? 0) * before.scale;
  const lengths = messages.slice(kept.length).map(lengthOf);
  const usual = sum(lengths) / USUAL_CHARS_PER_TOKEN;
  const total = billed ?? before.head + keptTokens + usual;
  const growth = total - before.head - keptTokens;

  const isExplained = lengths.length > 0 && growth > 0 && growth <= sum(lengths) + UNRECORDED_TOKENS;
  const added = isExplained ? growth : Math.min(usual, total);
  let head = total - added - keptTokens;
  let { scale } = before;
  // The prompt shrank. The head keeps its size as long as the older messages can give way.
  if (head < before.head && !isExplained) {
    const room = total - added;
    const keptNow = room > before.head ? room - before.head : (room * keptTokens) / (before.head + keptTokens || 1);
    if (keptNow > 0 && keptTokens > 0) scale *= keptNow / keptTokens;
    head = Math.max(0, room - (kept.last ?? 0) * scale);
  }
  return { messages, head, ends: extended(kept, lengths, added / scale), scale, isBilled: true };
}

/** Tools and system blocks that the log does hold have their estimates, and the block for the rest has what is left. */
export function sizesOfBlocks(sizes: RecordSizes, { tools, system }: Layers, tokenizer: Tokenizer): Sizes {
  const { head, ends, scale } = sizes;
  const blocks = [...tools, ...system];
  const estimates = blocks.map(({ content }) => (content.kind === 'gap' ? 0 : estimateBlock(content, tokenizer)));
  const hasGap = blocks.at(-1)?.content.kind === 'gap';
  const headEnds = extended(new Chain(), estimates, hasGap ? Math.min(head, sum(estimates)) : head);
  return {
    length: blocks.length + ends.length,
    upTo(index) {
      if (index < 0 || index >= blocks.length + ends.length) return 0;
      if (index < blocks.length - 1) return headEnds.at(index) ?? 0;
      return head + (ends.at(index - blocks.length) ?? 0) * scale;
    },
  };
}

/** Adds blocks that share `tokens` in proportion to their weights. */
function extended(ends: Chain<number>, weights: number[], tokens: number): Chain<number> {
  const perWeight = tokens / (sum(weights) || 1);
  return weights.reduce((chain, weight) => chain.append((chain.last ?? 0) + weight * perWeight), ends);
}

function lengthOf({ raw }: Block): number {
  return Math.max(1, charsIn(raw));
}

function charsIn(value: Json | undefined): number {
  if (typeof value === 'string') return value.length;
  if (Array.isArray(value)) return sum(value.map(charsIn));
  if (!isObject(value)) return 1;
  return value.type === 'image' || value.type === 'document' ? MEDIA_CHARS : sum(Object.values(value).map(charsIn));
}
