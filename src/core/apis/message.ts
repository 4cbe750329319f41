import { asObject, asString, isObject, without, type Json } from '../base/json';
import { memoised } from '../base/memoise';
import type { Block } from '../model/block';
import type { BlockStore } from './block-store';

/** The blocks of a field that holds a string, one part or a list of parts. */
export function parts(store: BlockStore, path: string, content: Json | undefined, role: string): Block[] {
  if (content === undefined || content === null || content === '') return [];
  if (!Array.isArray(content)) return [store.block(path, content, role)];
  return content.map((part, i) => {
    return store.block(`${path}[${i}]`, part, role, undefined, withoutEchoes(part));
  });
}

const wholeOf = memoised((path) => `${path} as a whole`);

/** The blocks of a system prompt that is a field of its own, which nearly every request repeats. */
export function instructions(store: BlockStore, path: string, content: Json | undefined): Block[] {
  return store.list(wholeOf(path), [content ?? null], (raw) => parts(store, path, raw, 'system'));
}

/** A client that stores a reply as it came sends these fields back, and the model never reads them. */
function withoutEchoes(part: Json): Json {
  if (!isObject(part)) return part;
  if (part.type === 'output_text') return without(part, 'annotations', 'logprobs');
  return part.function && 'index' in part ? without(part, 'index') : part;
}

/** The blocks of one message: its own unknown fields, if it has any, then the parts of each of `fields`. */
export function message(store: BlockStore, path: string, raw: Json, fields: string[], ignored: string[] = []): Block[] {
  if (!isObject(raw)) return ended([store.block(path, raw, 'user')]);
  const role = raw.role === 'model' ? 'assistant' : (asString(raw.role) ?? 'user');
  const blocks: Block[] = [];
  for (const field of fields)
    for (const block of parts(store, `${path}.${field}`, raw[field], role)) blocks.push(block);
  if (Object.keys(raw).some((key) => key !== 'role' && !fields.includes(key) && !ignored.includes(key))) {
    const own = store.block(path, raw, role, 'control', without(raw, 'role', ...fields, ...ignored));
    if (Object.keys(own.content.value).length) blocks.unshift({ ...own, mark: undefined });
    const last = blocks.at(-1);
    if (last && own.mark) last.mark ??= { ttl: own.mark.ttl, isOnMessage: true };
  }
  return ended(blocks);
}

export function ended(blocks: Block[]): Block[] {
  const last = blocks.at(-1);
  if (last) last.endsMessage = true;
  return blocks;
}

export function tool(store: BlockStore, path: string, raw: Json, value: Json = raw): Block {
  return store.block(path, raw, 'tools', 'tool', value);
}

/** Server tools have a type or a single key in place of a name. */
export function toolName({ content }: Block): string {
  return content.name ?? asString(content.value.type) ?? Object.keys(asObject(content.value))[0] ?? 'unnamed';
}
