// The differences between two requests that the comparison leaves out, because providers are meant to ignore them.
import stableStringify from 'fast-json-stable-stringify';
import { isMarker } from '../apis/normalise';
import { excerpt } from '../base/format';
import { endOf, startOf } from '../base/graphemes';
import { at, type Json } from '../base/json';
import { sameContents, type Block } from '../model/block';
import type { Layers } from '../model/prompt';

/** `shape`: a string or a list of blocks. `messages`: where a message ends. `fields`: such as an id, a null or a default. */
type Spelling = 'shape' | 'messages' | 'key-order' | 'fields';

/** A block that says the same in both requests, and was sent otherwise. */
export interface Respelled {
  /** Such as "with its keys in another order". */
  how: string;
  path: string;
  /** As JSON, without markers and with long strings cut short. */
  before: string;
  after: string;
}

const SPELLINGS: Record<Spelling, string> = {
  shape: 'as a string in one request and as a list of blocks in the other',
  messages: 'split into messages otherwise',
  'key-order': 'with its keys in another order',
  fields: 'with other ids, nulls or default fields',
};

const LONGEST_STRING = 24;
const LONGEST_BLOCK = 200;

/** In cache order, as far as the two say the same. */
export function respelledIn(earlier: Layers, later: Layers): Respelled[] {
  const found: Respelled[] = [];
  const compare = (before: Block[], after: Block[]): void => {
    after.forEach((block, i) => {
      const old = before[i];
      const kind = old && spellingOf(old, block);
      if (kind) found.push({ how: SPELLINGS[kind], path: block.path, before: shown(old), after: shown(block) });
    });
  };
  for (const layer of ['tools', 'system'] as const) {
    if (!sameContents(earlier[layer], later[layer])) return found;
    compare(earlier[layer], later[layer]);
  }
  const from = earlier.messages.sharedLength(later.messages);
  const to = earlier.messages.sameLength(later.messages);
  compare(earlier.messages.slice(from, to), later.messages.slice(from, to));
  return found;
}

function spellingOf(before: Block, after: Block): Spelling | undefined {
  const [old, fresh] = before.raw === after.raw ? ['', ''] : [outline(before.raw), outline(after.raw)];
  if (old === fresh) return before.endsMessage === after.endsMessage ? undefined : 'messages';
  if (stableStringify(JSON.parse(old)) === stableStringify(JSON.parse(fresh))) return 'key-order';
  return hasStringContent(before.raw) === hasStringContent(after.raw) ? 'fields' : 'shape';
}

function hasStringContent(raw: Json): boolean {
  return typeof raw === 'string' || typeof (at(raw, 'content') ?? at(raw, 'output')) === 'string';
}

function shown({ raw }: Block): string {
  return excerpt(outline(raw), LONGEST_BLOCK);
}

function outline(raw: Json): string {
  return JSON.stringify(raw, (key, value: unknown) => {
    if (isMarker(key)) return undefined;
    if (typeof value !== 'string' || value.length <= LONGEST_STRING) return value;
    // Ids differ at their ends.
    return `${startOf(value, LONGEST_STRING / 2)}…${endOf(value, LONGEST_STRING / 2)}`;
  });
}
