// The plain data of what fills a prompt. This file imports no analysis, so that a webview can bundle it.
import type { PromptLayer } from '../model/exchange';

/** `unseen` is what the log does not hold, such as a transcript's tools and system prompt. */
export type PartKind =
  | 'preamble'
  | 'tool'
  | 'section'
  | 'unseen'
  | 'user'
  | 'reminder'
  | 'reply'
  | 'thinking'
  | 'call'
  | 'result'
  | 'media'
  | 'summary';

/** Something that many turns send: a tool, a section of the system prompt, or all messages of one kind. */
export interface Part {
  /** The same in every turn. It may hold prompt text, as the name does. */
  id: string;
  kind: PartKind;
  layer: PromptLayer;
  /** The tool's name for a tool and for its results, and the heading for a section. */
  name: string;
}

/** A stretch of one prompt that belongs to one part. */
export interface Segment {
  part: Part;
  tokens: number;
}

/** What became of a token. A lost one could have been read, and was paid for again. */
export type Fill = 'read' | 'written' | 'lost' | 'uncached';

export interface RankedPart extends Part {
  /** Its size in the last turn that sent it. */
  tokens: number;
  /** How many turns sent it, and how many of those read most of it from the cache. */
  turns: number;
  turnsRead: number;
  /** Its tokens over all those turns. */
  fills: Record<Fill, number>;
  usd: number | null;
  /** Its share of the input cost. Without prices, reads and writes weigh what they usually do. */
  share: number;
  /** For a tool, how often it was called. Null for other parts, and where no reply is in the log. */
  calls: number | null;
  /** For a tool or a section, whether its text differed from that in the previous turn. */
  hasChanged: boolean;
  lastTurn: number;
}

export interface Ranking {
  turns: number;
  /** The input cost, which the parts add up to. */
  usd: number | null;
  layers: Record<PromptLayer, { usd: number | null; share: number }>;
  /** The costliest first. */
  parts: RankedPart[];
}

/** A part as one turn sent it. Of many messages, the largest stands for all. */
export interface PartText {
  turn: number;
  /** The block's place in the request. */
  path: string;
  text: string;
}

const SUFFIXES: Partial<Record<PartKind, string>> = { tool: 'tool', section: 'section', result: 'results' };

/** The word that follows a part's name, as in "get_order results". */
export function suffixOf({ kind }: Part): string {
  return SUFFIXES[kind] ?? '';
}

export function isNeverCalled({ kind, calls }: RankedPart): boolean {
  return kind === 'tool' && calls === 0;
}
