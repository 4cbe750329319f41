import { asArray, asObject, asString, asText, at, isObject, type Json, type JsonObject } from '../../core/base/json';
import type { RecordedMessage, RecordedMessages } from '../../core/model/client-record';
import { amountOf, headersOf } from '../decoding/fields';
import type { Format } from '../decoding/format';
import { ROWS } from '../json/layouts';
import { appendAll, asOpening, textsIn, toolCall, toolResult } from '../rebuild/recorded';
import { withoutPrompt } from '../rebuild/request';

/** A Gemini CLI session: one document, or a first row and then messages, which come again as they are completed. */
export const geminiCli: Format = {
  recognises: ({ sessionId, projectHash }) => typeof sessionId === 'string' && typeof projectHash === 'string',
  open({ file, dates, outbox, expect, emptyRecord }) {
    expect(ROWS);
    const timeOf = (value: Json | undefined): number | undefined => dates.read([value]).time;
    const starts = new Map<string, { time?: number; follows?: string }>();
    const record = emptyRecord && new SessionRecord(emptyRecord);
    let session: Json | undefined;
    let latest: string | undefined;
    let opening: string | undefined;
    let time: number | undefined;

    const add = (message: JsonObject, line: number): void => {
      const id = asString(message.id);
      if (message.type !== 'gemini' && isObject(message.tokens)) outbox.doubt(message.type, { file, line });
      if (message.type === 'user') opening ??= typedText(message.content);
      const messages = record?.add(message);
      if (id && message.type === 'gemini' && isObject(message.tokens)) {
        // A reply is stamped at its end. What came before it is nearer to the start of its request.
        const start = starts.get(id) ?? { time: time ?? timeOf(message.timestamp), follows: latest };
        if (!starts.has(id)) latest = id;
        starts.set(id, start);
        outbox.add({
          source: { file, line },
          id,
          ...start,
          headers: headersOf({ 'user-agent': 'GeminiCLI', 'x-session-id': session }),
          opening,
          record: messages && { messages, reply: replyIn(message) },
          ...withoutPrompt(message.model, ':generateContent'),
          response: { usageMetadata: usageOf(message.tokens) },
        });
      }
      if (message.type === 'gemini' && !isObject(message.tokens)) return;
      const times = [message, ...asArray(message.toolCalls)].flatMap((part) => timeOf(at(part, 'timestamp')) ?? []);
      if (times.length > 0) time = Math.max(time ?? 0, ...times);
    };
    return (row, line) => {
      session ??= row.sessionId;
      if (row.$rewindTo) record?.rewindTo(row.$rewindTo);
      if (at(row, '$set', 'messages')) record?.clear();
      for (const message of asArray(row.messages ?? at(row, '$set', 'messages') ?? [row])) add(asObject(message), line);
    };
  },
};

/** The messages of a session, in which a later row with the same id takes the place of an earlier one. */
class SessionRecord {
  private readonly places = new Map<Json | undefined, { start: number; end: number }>();

  constructor(private messages: RecordedMessages) {}

  /** Returns the messages ahead of this one. */
  add(message: JsonObject): RecordedMessages {
    const known = this.places.get(message.id);
    // Only the newest message is still being completed.
    if (known && known.end < this.messages.length) return this.messages.take(known.start);
    const before = this.messages.take(known?.start ?? this.messages.length);
    this.messages = appendAll(before, recordedIn(message));
    if (message.id !== undefined) this.places.set(message.id, { start: before.length, end: this.messages.length });
    return before;
  }

  /** Drops a message and all after it. */
  rewindTo(id: Json): void {
    this.messages = this.messages.take(this.places.get(id)?.start ?? this.messages.length);
  }

  clear(): void {
    this.messages = this.messages.take(0);
    this.places.clear();
  }
}

/** A reply holds the results of its own tool calls. Newer versions repeat them in a message of the user's. */
function recordedIn(message: JsonObject): RecordedMessage[] {
  if (message.type === 'user') {
    return textsIn(message.content).map((text) => ({ role: isContext(text) ? 'system' : 'user', content: text }));
  }
  if (message.type !== 'gemini') return [];
  const answered = asArray(message.toolCalls)
    .map(asObject)
    .filter(({ result }) => result);
  const results = answered.map(({ id, result, status }) => toolResult(id, outputOf(result), status === 'error'));
  return [{ role: 'assistant', content: replyIn(message) }, ...results];
}

function replyIn({ content, toolCalls }: JsonObject): Json[] {
  const texts = textsIn(content).filter(Boolean);
  const calls = asArray(toolCalls).map((call) => toolCall(at(call, 'id'), at(call, 'name'), at(call, 'args')));
  return [...texts.map((text) => ({ type: 'text', text })), ...calls];
}

function outputOf(result: Json | undefined): string {
  const outputs = [result].flat().map((part) => {
    const response = at(part, 'functionResponse', 'response');
    return asString(part) ?? asText(at(response, 'output') ?? response ?? at(part, 'text'));
  });
  return outputs.join('\n');
}

/** Gemini CLI opens a session with context of its own, in markup. */
function isContext(text: string): boolean {
  return text.startsWith('<');
}

function typedText(content: Json | undefined): string | undefined {
  return asOpening(textsIn(content).find((text) => !isContext(text)));
}

function usageOf({ input, cached, output, thoughts }: JsonObject): JsonObject {
  return {
    promptTokenCount: amountOf(input),
    cachedContentTokenCount: amountOf(cached),
    candidatesTokenCount: amountOf(output),
    thoughtsTokenCount: amountOf(thoughts),
  };
}
