import { hash } from 'node:crypto';
import stableStringify from 'fast-json-stable-stringify';
import {
  asArray,
  asNumber,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  without,
} from '../../../core/base/json';
import type { PromptLayer } from '../../../core/model/exchange';

/** A message may join any stretch of the user rows around it. Past this many rows only the whole is tried. */
const MAX_STRETCHED = 8;

/** The rows that one message of a request is made from. */
interface Draft {
  role: string;
  rows: JsonObject[];
}

/**
 * Rebuilds the requests of one Claude Code transcript. A request row lists its messages by hash. A message is either
 * stored under its hash or is what some transcript rows join to, so whatever is found is exactly what was sent.
 */
export class RequestBuilder {
  private readonly shapes = new Map<Json | undefined, JsonObject>();
  private readonly messages = new Map<Json | undefined, Json>();
  private readonly histories = new Map<Json | undefined, Json[]>();
  private readonly marked = new WeakMap<object, Map<string, Json>>();
  private drafts: Draft[] = [];
  private replyId?: Json;

  add(row: JsonObject): void {
    if (row.type === 'api-request-shape') this.shapes.set(row.shapeHash, asObject(row.shape));
    else if (row.type === 'api-request-blob' && row.message) this.messages.set(row.hash, row.message);
    else if ((row.type === 'user' || row.type === 'assistant') && isObject(row.message)) this.draft(row, row.message);
  }

  build(row: JsonObject): { request: JsonObject; missing: PromptLayer[] } {
    const shape = this.shapes.get(row.shapeHash);
    const messages = this.historyOf(row);
    let request: Json = { ...without(asObject(row.params), 'betas'), ...shape, ...(messages && { messages }) };
    for (const marker of asArray(row.cacheControl).map(asObject)) {
      request = this.mark(request, asArray(marker.path), marker.value ?? null, 0);
    }
    const missing: PromptLayer[] = shape ? [] : ['tools', 'system'];
    return { request: asObject(request), missing: messages ? missing : [...missing, 'messages'] };
  }

  /** Tools run while a reply streams, so the rows of one reply and of its results can alternate. */
  private draft(row: JsonObject, { id, content }: JsonObject): void {
    const role = row.type as string;
    const [previous, last] = [this.drafts.at(-2), this.drafts.at(-1)];
    const part = { content, wireToolInputs: row.wireToolInputs };
    if (role === 'user' && last?.role === role) last.rows.push(part);
    else if (role === 'user' || id !== this.replyId || !last) this.drafts.push({ role, rows: [part] });
    else (last.role === role ? last : previous)?.rows.push(part);
    if (role === 'assistant') this.replyId = id;
  }

  private historyOf(row: JsonObject): Json[] | undefined {
    const keep = asNumber(row.keep) ?? 0;
    const kept = keep > 0 ? this.histories.get(row.base)?.slice(0, keep) : [];
    if (kept?.length !== keep) return undefined;
    const hashes = [...kept, ...asArray(row.tail)];
    this.histories.set(row.id, hashes);

    for (const { role, rows } of this.drafts) {
      for (const content of contentsOf(role, rows)) {
        const key = hash('sha256', stableStringify({ role, content }), 'hex');
        if (!this.messages.has(key)) this.messages.set(key, { role, content });
      }
    }
    // A request that fails is followed by one whose last message has grown.
    this.drafts = this.drafts.slice(-1).filter(({ role }) => role === 'user');
    const messages = hashes.map((key) => this.messages.get(key));
    return messages.every((message) => message !== undefined) ? messages : undefined;
  }

  /** A copy with the marker at the path. Marking the same tool or system block again gives the same object. */
  private mark(value: Json, path: Json[], marker: Json, depth: number): Json {
    const step = path[depth];
    if (typeof value === 'string' && step === 0) return this.mark(blocksOf(value), path, marker, depth);
    if (typeof value !== 'object' || value === null) return value;
    const copies = this.marked.get(value) ?? new Map<string, Json>();
    const key = JSON.stringify([path.slice(depth), marker]);
    let copy = copies.get(key);
    if (copy !== undefined) return copy;
    if (Array.isArray(value)) {
      copy = value.map((item, i) => (i === step ? this.mark(item, path, marker, depth + 1) : item));
    } else if (step === undefined) copy = { ...value, cache_control: marker };
    else {
      const name = asString(step) ?? '';
      const inner = Object.hasOwn(value, name) ? value[name] : undefined;
      copy = inner === undefined ? value : { ...value, [name]: this.mark(inner, path, marker, depth + 1) };
    }
    this.marked.set(value, copies.set(key, copy));
    return copy;
  }
}

/** The contents that these rows may have been sent as. */
function* contentsOf(role: string, rows: JsonObject[]): Generator<Json> {
  const stretches = role === 'user' && rows.length <= MAX_STRETCHED ? stretchesOf(rows) : [rows];
  for (const stretch of stretches) {
    const blocks = stretch.flatMap(({ content }) => blocksOf(content));
    yield blocks;
    const only = asObject(blocks[0]);
    if (blocks.length === 1 && typeof only.text === 'string') yield only.text;
  }
  if (rows.some((row) => row.wireToolInputs)) yield rows.flatMap(withWireInputs);
}

function stretchesOf(rows: JsonObject[]): JsonObject[][] {
  return rows.flatMap((_, start) => rows.slice(start).map((_, i) => rows.slice(start, start + i + 1)));
}

/** The transcript holds tool inputs as they were run, and may hold them as the model wrote them beside that. */
function withWireInputs({ content, wireToolInputs }: JsonObject): Json[] {
  return blocksOf(content).map((block) => {
    const input = isObject(block) ? asObject(wireToolInputs)[asString(block.id) ?? ''] : undefined;
    return isObject(input) ? { ...asObject(block), input } : block;
  });
}

function blocksOf(content: Json | undefined): Json[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asArray(content);
}
