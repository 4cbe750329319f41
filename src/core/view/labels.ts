// Words that the terminal and the webviews share. This file imports no analysis, so that a webview can bundle it.
import type { PromptLayer } from '../model/exchange';
import { count, dollars, wasted } from '../base/format';
import { escapeForPattern } from '../base/pattern';
import type { ModelSwitch } from '../turns/model-switch';
import type { Basis, Totals } from '../turns/totals';
import type { ToolChange, Verdict } from '../turns/turn';
import type { Unavoidable } from '../turns/unavoidable';
import type { BlockStatus } from './blocks';

export const VERDICT_MARKS: Record<Verdict, string> = {
  first: '●',
  hit: '✓',
  miss: '✕',
  reset: '↺',
  uncached: '○',
  failed: '!',
  unknown: '?',
};

export const VERDICT_NAMES: Record<Verdict, string> = {
  first: 'first',
  hit: 'hit',
  miss: 'miss',
  reset: 'compacted',
  uncached: 'uncached',
  failed: 'failed',
  unknown: 'unknown',
};

export const LAYER_TITLES: Record<PromptLayer, string> = {
  tools: 'Tools',
  system: 'System prompt',
  messages: 'Messages',
};

const STATUS_WORDS: Record<BlockStatus, string> = {
  edited: 'edited',
  added: 'added',
  removed: 'removed',
  left: 'moved away',
  arrived: 'moved here',
  read: 'read from cache',
  lost: 'unchanged, but paid for again',
  same: 'unchanged, uncached',
  new: 'new',
};

/** A client's record does not show that what was sent stayed the same. */
const RECORD_STATUS_WORDS = { ...STATUS_WORDS, lost: 'paid for again', same: 'sent before', removed: 'dropped' };

export function describeStatus(status: BlockStatus, isRecord: boolean): string {
  return (isRecord ? RECORD_STATUS_WORDS : STATUS_WORDS)[status];
}

export const BASES: Record<Basis, string> = { billed: 'billed', estimated: 'estimated', mixed: 'partly estimated' };

/** Follows "Dollars are". */
export const PRICINGS: Record<Totals['pricing'], string> = {
  list: 'at list prices',
  logged: "the log's own costs",
  own: 'at your prices',
  mixed: "the log's own costs or your prices where there are any, and otherwise at list prices",
};

export const TOOL_CHANGES: Record<ToolChange, string> = {
  invisible: 'tools changed in nothing that the model sees',
  subset: 'only the allowed tools changed',
  definitions: 'tool definitions changed',
};

/** A turn can waste money without being a miss, and then "0 missed" would mislead. */
export function describeMisses({ misses, wasteful }: Pick<Totals, 'misses' | 'wasteful'>): string {
  return wasteful > misses ? `${count(wasteful)} with waste` : `${count(misses)} missed`;
}

/** In dollars or in time, and where neither is known in tokens. */
export function describeWaste(waste: Pick<Totals, 'lost' | 'unreadWrite' | 'wastedUsd' | 'wastedSeconds'>): string {
  const isKnown = waste.wastedUsd !== null || waste.wastedSeconds !== null;
  return isKnown ? wasted(waste) : `${count(waste.lost + waste.unreadWrite)} tokens`;
}

/** What stands in place of an empty list of findings. */
export function describeNoFindings(
  { read, prompt }: Pick<Totals, 'read' | 'prompt'>,
  unavoidable: Unavoidable[],
): string {
  if (prompt === 0) return 'There is nothing to judge: each request failed, or the log lacks its prompt and its usage.';
  if (read > 0) return 'No findings.';
  return unavoidable.some(({ reason }) => reason !== 'not-continued')
    ? 'Nothing was read from the cache, for the reasons below.'
    : 'Nothing was read from the cache, and no request is seen to repeat the start of an earlier one.';
}

export function describeSwitch({ switchUsd, stayUsd, handOffUsd, briefTokens }: ModelSwitch): string {
  return `The input cost ${dollars(switchUsd)}. Staying would have cost ${dollars(stayUsd)}, and staying with a ${count(briefTokens)}-token hand-off to a subagent on the other model ${dollars(handOffUsd)}.`;
}

const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/u;

const VISIBLE: Record<string, string> = { ' ': '·', '\t': '→', '\r': '␍', '\n': '↵' };

/** Made when it is first needed, since listing every emoji takes as long as a short report. */
let emojiOrInvisible: RegExp | undefined;

/** Shows white space and other invisible characters. The joiners and tags inside an emoji stay as they are. */
export function withInvisiblesShown(text: string): string {
  // The flag `v` is newer than the language version that we compile for, though Node 20 and the editor have it.
  emojiOrInvisible ??= new RegExp('(\\p{RGI_Emoji})|[\\p{Z}\\p{Cc}\\p{Cf}]', 'gv');
  return text.replace(emojiOrInvisible, (char, emoji?: string) => emoji ?? VISIBLE[char] ?? codePoint(char));
}

/** Shows only the characters that could hide or reorder text. */
export function withControlsShown(text: string): string {
  return text.replace(/(?![\n\t]|\r\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, codePoint);
}

/** For a sentence of ours that quotes prompts. A quote in Arabic or Hebrew would otherwise reorder the words around it. */
export function withIsolatedQuotes(sentence: string): string {
  return withControlsShown(sentence).replace(/“[^”]*”/g, (quoted) =>
    RIGHT_TO_LEFT.test(quoted) ? `\u2068${quoted}\u2069` : quoted,
  );
}

function codePoint(char: string): string {
  return `‹U+${(char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}›`;
}

/** A cache that lapsed longer ago than this belongs to an old log, and is not worth a mention. */
const RECENTLY_EXPIRED_MS = 600_000;
/** No entry lives longer, so the log's clock is ahead of this one. */
const LONGEST_LIFETIME_MS = 24 * 3_600_000;

/** The time left until `expires`, such as `3:12`. */
export function countdown(expires: number | null, now: number): string | null {
  if (expires === null || now - expires > RECENTLY_EXPIRED_MS || expires - now > LONGEST_LIFETIME_MS) return null;
  const seconds = Math.ceil((expires - now) / 1000);
  return seconds > 0 ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}` : 'expired';
}

/** A search ignores case, and takes any white space for any other, since a text is often pasted from a wrapped line. */
export function patternOf(text: string): RegExp {
  const escaped = escapeForPattern(text.trim());
  return new RegExp(escaped.replace(/\s+/g, '\\s+'), 'giu');
}

/** Of a failed or an unknown turn, nobody can say how much was read. */
export function hasBar(verdict: Verdict): boolean {
  return verdict !== 'failed' && verdict !== 'unknown';
}

export function isChange(status: BlockStatus): boolean {
  return !['read', 'lost', 'same', 'new'].includes(status);
}
