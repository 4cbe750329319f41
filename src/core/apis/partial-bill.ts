// Claude's input count leaves out cached tokens, and a logger may keep that count alone.
import { ChainMap, fold } from '../base/chain';
import { once } from '../base/memoise';
import type { Block, Content } from '../model/block';
import type { History } from '../model/history';
import { hasMarker, type Usage } from '../model/prompt';
import type { Sent } from './adapter';

/** Three times what a request's JSON usually has to a token. */
const MOST_CHARACTERS = 12;

const lengthOf = once(({ value }: Content) => JSON.stringify(value).length);
const lengths = new ChainMap<History, number>();

/** Whether a usage that names no cached tokens is too small to be that of the whole, marked prompt. */
export function isPartial({ prompt, read, written }: Usage, sent: Sent): boolean {
  if (read || written !== null || !hasMarker(sent)) return false;
  const { tools, system, messages } = sent;
  const add = (sum: number, { content }: Block): number => sum + lengthOf(content);
  return [...tools, ...system].reduce(add, 0) + fold(messages, lengths, 0, add) > prompt * MOST_CHARACTERS;
}
