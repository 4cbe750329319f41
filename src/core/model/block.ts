import { digest } from '../base/digest';
import { asText, at, type Json, type JsonObject } from '../base/json';

/** `control` is a message's own fields; `gap` stands for a part of the prompt that the log does not hold. */
export type Kind =
  'text' | 'tool' | 'call' | 'result' | 'thinking' | 'media' | 'compaction' | 'control' | 'gap' | 'other';

/** What a history is asked about on every turn, one bit each. */
export const TRAITS = {
  image: 1,
  citations: 2,
  effort: 4,
  loads: 8,
  gap: 16,
  media: 32,
  compaction: 64,
  tool: 128,
  serverResult: 256,
};

/** What a block says, wherever it stands. Equal contents are one object, so `===` compares them. */
export class Content {
  /** Empty where the block is no text. */
  readonly text: string;
  private digest: string | undefined = undefined;

  constructor(
    /** `assistant` for all that the model produced, whatever the API calls it. */
    readonly role: string,
    readonly kind: Kind,
    /** The block less what the provider ignores. */
    readonly value: JsonObject,
    /** The tool that is defined or called. */
    readonly name: string | undefined,
    /** Ties a tool result to its call. */
    readonly callId: string | undefined,
    /** The deferred tools that this block loads. */
    readonly loads: string[],
    /** The sum of its `TRAITS`. */
    readonly traits: number,
  ) {
    this.text = typeof value.text === 'string' ? value.text : '';
  }

  /** Tells it from every other content, also of another log. Reports and lock files hold it, so it must never change. */
  get hash(): string {
    this.digest ??= digest(`${this.role} ${JSON.stringify(this.value)}`);
    return this.digest;
  }
}

/** A cache breakpoint. Without `ttl` (seconds) it has the provider's default lifetime. */
export interface Mark {
  ttl?: number;
  /** It was sent on the message, and not on one of its content blocks. */
  isOnMessage?: boolean;
}

export interface Block {
  content: Content;
  /** The place in the request as sent. */
  path: string;
  /** The value at `path`. */
  raw: Json;
  mark?: Mark;
  endsMessage?: boolean;
}

export function isReply(block: Block): boolean {
  return block.content.role === 'assistant';
}

/** What a block of the kind `gap` stands for. */
export function gapLabel({ content }: Block): string {
  return asText(content.value.notCaptured);
}

/** The reasoning effort that a message sets from there on. */
export function effortOf(value: JsonObject): Json | undefined {
  return at(value.output_config ?? value.reasoning, 'effort');
}

export function sameContents(a: Block[], b: Block[]): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i]?.content !== b[i]?.content) return false;
  return true;
}
