// Claude's input count leaves out cached tokens, and a logger may keep that count alone.
import { fold } from '../base/chain';
import { once } from '../base/memoise';
import type { Block, Content } from '../model/block';
import type { History } from '../model/history';
import type { Usage } from '../model/prompt';
import type { Sent } from './adapter';

/** Three times what a request's JSON usually has to a token. */
const MOST_CHARACTERS = 12;

const lengthOf = once(({ value }: Content) => JSON.stringify(value).length);
const lengths = new WeakMap<History, number>();

/** Whether a usage that names no cached tokens is too small to be that of the whole, marked prompt. */
export function isPartial({ prompt, read, written }: Usage, { tools, system, messages, caching }: Sent): boolean {
  if (read || written !== null) return false;
  const head = [...tools, ...system];
  if (!caching.automatic && !messages.marked && !head.some(({ mark }) => mark)) return false;
  const add = (sum: number, { content }: Block): number => sum + lengthOf(content);
  return head.reduce(add, 0) + fold(messages, lengths, 0, add) > prompt * MOST_CHARACTERS;
}
