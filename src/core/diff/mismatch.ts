import { startOf } from '../base/graphemes';
import { asText } from '../base/json';
import type { PromptLayer } from '../model/exchange';
import { LAYERS } from '../model/prompt';
import type { Changes, PromptEdit, ParamChange } from './changes';
import { commonPrefix } from './text';

export interface Mismatch {
  layer: PromptLayer | 'params';
  path: string;
  /** The first differing UTF-16 index, where both sides are strings. */
  offset: number | null;
  /** The changed value, cut short where it is long. Null on the side that lacks it. */
  before: string | null;
  after: string | null;
}

const LONGEST = 200;

/** The first difference in cache order. A parameter comes just before the first layer that it loses. */
export function firstMismatch({ params, edits }: Changes, order = LAYERS): Mismatch | null {
  if (params.length === 0 && edits.length === 0) return null;
  for (const layer of order) {
    // A change that follows from the content, such as a first image, has no place of its own in the request.
    const param = params.find(({ loses, path }) => loses === layer && path);
    if (param) return ofParam(param);
    const edit = edits.find(({ row }) => row.layer === layer);
    if (edit) return ofEdit(edit);
  }
  const unknown = params.find(({ name }) => name === 'unknown');
  return unknown ? ofParam(unknown) : null;
}

function ofParam({ path, before, after }: ParamChange): Mismatch {
  const offset = typeof before === 'string' && typeof after === 'string' ? commonPrefix(before, after) : null;
  const [old, fresh] = [before, after].map((value) => (value === null ? null : cut(asText(value))));
  return { layer: 'params', path, offset, before: old ?? null, after: fresh ?? null };
}

function ofEdit({ row, leaf, change }: PromptEdit): Mismatch {
  return {
    layer: row.layer,
    path: leaf.path,
    offset: leaf.sent ? commonPrefix(...leaf.sent) : null,
    before: leaf.before === undefined ? null : cut(change.before),
    after: leaf.after === undefined ? null : cut(change.after),
  };
}

function cut(text: string): string {
  return text.length > LONGEST ? `${startOf(text, LONGEST)}…` : text;
}
