// Asks a running llama-server for its template, its rendering and its tokens. None of that disturbs its cache.
import { count, list } from '../core/base/format';
import { asArray, asObject, asString, at, type Json, type JsonObject } from '../core/base/json';
import type { Turn } from '../core/turns/turn';
import { checkSize, type ChatTemplate } from './file';
import type { Chat } from './requests/chat';
import { AS_SENT, bodyOf } from './reshape';

const TIMEOUT_SECONDS = 30;
const MOST_BYTES = 64_000_000;
const ENDPOINT = /(\/v1)?\/(chat\/completions|messages|responses)\/?$|\/api\/chat\/?$/;

export function isAddress(choice: string): boolean {
  return /^https?:\/\//i.test(choice);
}

/** The server that a turn was sent to, without the API's own path, a query or a password. */
export function addressOf({ call }: Turn): string | undefined {
  const { url = '' } = call.exchange;
  if (!isAddress(url) || !URL.canParse(url)) return undefined;
  const { origin, pathname } = new URL(url);
  return ENDPOINT.test(pathname) ? origin + pathname.replace(ENDPOINT, '') : undefined;
}

export function addressesOf(turns: Turn[]): string[] {
  return [...new Set(turns.map(addressOf))].filter((address) => address !== undefined);
}

export class EngineClient {
  private constructor(
    readonly address: string,
    private readonly model: string | null,
  ) {}

  /** A log is untrusted, so it alone names no address: the user does, and it must be one that the agent used. */
  static at(choice: string, turns: Turn[]): EngineClient {
    if (!URL.canParse(choice)) throw new Error(`${choice} is not an address.`);
    const { origin, pathname } = new URL(choice);
    const address = origin + pathname.replace(ENDPOINT, '').replace(/(\/v1)?\/?$/, '');
    const turn = turns.findLast((one) => addressOf(one) === address);
    if (turn) return new EngineClient(address, turn.call.model);
    const used = addressesOf(turns);
    const instead = used.length ? `The agent used ${list(used)}.` : 'Give the template as a file.';
    throw new Error(
      `No request of this log went to a self-hosted model at ${address}, so it was not asked. ${instead}`,
    );
  }

  async template(): Promise<ChatTemplate> {
    // A server with several models must not load one for this.
    const query = new URLSearchParams({ model: this.model ?? '', autoload: 'false' });
    const props = await this.ask(`/props?${query.toString()}`);
    const text = asString(props.chat_template);
    if (!text) throw new Error(`${this.address} gave no chat template. Give it as a file.`);
    const template = {
      file: `${this.address}/props`,
      name: 'default',
      text,
      bos: asString(props.bos_token) ?? '',
      eos: asString(props.eos_token) ?? '',
    };
    checkSize(template);
    return template;
  }

  /** With today's date, and without a first token that the tokenizer adds. */
  async render(chat: Chat): Promise<string> {
    const body = { ...bodyOf(chat, AS_SENT), chat_template_kwargs: chat.variables };
    return asString((await this.ask('/apply-template', body)).prompt) ?? '';
  }

  async count(text: string): Promise<number> {
    return asArray((await this.ask('/tokenize', { content: text })).tokens).length;
  }

  /** The text cut at the model's token boundaries, or undefined where its tokens do not spell the text. */
  async tokenise(text: string): Promise<string[] | undefined> {
    const { tokens } = await this.ask('/tokenize', { content: text, with_pieces: true });
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    const pieces: string[] = [];
    for (const token of asArray(tokens)) {
      // A token that holds part of a character comes as bytes.
      const piece = at(token, 'piece');
      const bytes = typeof piece === 'string' ? Buffer.from(piece) : Uint8Array.from(asArray(piece), Number);
      pieces.push(decoder.decode(bytes, { stream: true }));
    }
    return alignedWith(text, pieces);
  }

  /** Sends no key, whatever the agent sent, and follows no redirect. */
  private async ask(path: string, body?: JsonObject): Promise<JsonObject> {
    const url = this.address + path;
    try {
      const response = await fetch(url, {
        method: body ? 'POST' : 'GET',
        headers: { 'content-type': 'application/json' },
        body: body && JSON.stringify({ ...body, model: this.model ?? undefined }),
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
      });
      const text = await boundedText(response);
      if (!response.ok) throw new Error(describeStatus(response.status));
      return asObject(JSON.parse(text) as Json);
    } catch (error) {
      throw new Error(`Cannot ask ${url.replace(/\?.*/, '')}: ${reasonOf(error as Error)}.`, { cause: error });
    }
  }
}

/** A SentencePiece tokenizer puts a space before some tokens that the text does not have. */
function alignedWith(text: string, pieces: string[]): string[] | undefined {
  const aligned: string[] = [];
  let offset = 0;
  for (const piece of pieces) {
    const own = text.startsWith(piece, offset) ? piece : piece.replace(/^ /, '');
    if (!text.startsWith(own, offset)) return undefined;
    if (own) aligned.push(own);
    offset += own.length;
  }
  return offset === text.length ? aligned : undefined;
}

async function boundedText({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > MOST_BYTES) throw new Error(`its answer has more than ${count(MOST_BYTES)} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function describeStatus(status: number): string {
  if (status >= 300 && status < 400) return 'it redirects, and no redirect is followed';
  if (status === 401 || status === 403) return 'it wants a key, and none is sent. Give the template as a file';
  if (status === 404) return 'only llama.cpp has that route. Give the template as a file';
  return `it answered with status ${status}`;
}

function reasonOf(error: Error): string {
  if (error.name === 'TimeoutError') return `it did not answer within ${TIMEOUT_SECONDS} seconds`;
  if (error instanceof SyntaxError) return 'its answer is not JSON';
  return error.cause instanceof Error ? `it is not reachable (${error.cause.message})` : error.message;
}
