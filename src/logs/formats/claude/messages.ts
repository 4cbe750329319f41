import { hash } from 'node:crypto';
import stableStringify from 'fast-json-stable-stringify';
import { asArray, asObject, asString, isObject, type Json, type JsonObject } from '../../../core/base/json';

/** A message may join any stretch of the user rows around it. Past this many rows only the whole is tried. */
const MAX_STRETCHED = 8;

/** The rows that one message of a request is made from. */
interface Draft {
  role: string;
  rows: JsonObject[];
  /** How many rows it had when it was last hashed. */
  hashed: number;
}

/**
 * The messages of one transcript, by the hashes under which its requests list them. A message is either stored under
 * its hash or is what some rows join to, so whatever is found is exactly what was sent.
 */
export class Messages {
  private readonly byHash = new Map<Json | undefined, Json>();
  private drafts: Draft[] = [];
  /** Drafts of which only the likeliest form has been hashed. */
  private untried: Omit<Draft, 'hashed'>[] = [];
  private replyId?: Json;

  store(key: Json | undefined, message: Json): void {
    this.byHash.set(key, message);
  }

  /** Tools run while a reply streams, so the rows of one reply and of its results can alternate. */
  addRow(role: string, { id, content }: JsonObject, wireToolInputs: Json | undefined): void {
    const previous = this.drafts.at(-2);
    const last = this.drafts.at(-1);
    const part = { content, wireToolInputs };
    if (role === 'user' && last?.role === role) last.rows.push(part);
    else if (role === 'user' || id !== this.replyId || !last) this.drafts.push({ role, rows: [part], hashed: 0 });
    else (last.role === role ? last : previous)?.rows.push(part);
    if (role === 'assistant') this.replyId = id;
  }

  /** A request is sent, so the rows so far make its messages. */
  close(): void {
    for (const draft of this.drafts) {
      const { role, rows } = draft;
      if (draft.hashed === rows.length) continue;
      draft.hashed = rows.length;
      this.add(role, joined(rows));
      this.untried.push({ role, rows: [...rows] });
    }
    // A request that fails is followed by one whose last message has grown.
    this.drafts = this.drafts.slice(-1).filter(({ role }) => role === 'user');
  }

  find(key: Json | undefined): Json | undefined {
    if (!this.byHash.has(key)) {
      for (const { role, rows } of this.untried) for (const content of otherForms(role, rows)) this.add(role, content);
      this.untried = [];
    }
    return this.byHash.get(key);
  }

  private add(role: string, content: Json): void {
    const key = hash('sha256', stableStringify({ role, content }), 'hex');
    if (!this.byHash.has(key)) this.byHash.set(key, { role, content });
  }
}

function joined(rows: JsonObject[]): Json[] {
  return rows.length === 1 ? blocksOf(rows[0]?.content) : rows.flatMap(({ content }) => blocksOf(content));
}

/** What else these rows may have been sent as, besides all their blocks joined. */
function* otherForms(role: string, rows: JsonObject[]): Generator<Json> {
  const stretches = role === 'user' && rows.length <= MAX_STRETCHED ? stretchesOf(rows) : [rows];
  for (const stretch of stretches) {
    const blocks = joined(stretch);
    if (stretch.length < rows.length) yield blocks;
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

export function blocksOf(content: Json | undefined): Json[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : asArray(content);
}
