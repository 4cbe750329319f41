import { asArray, asObject, asString, at, isObject, type Json, type JsonObject } from '../../core/base/json';
import { amountOf, headersOf } from '../decoding/fields';
import type { Format } from '../decoding/format';
import { ROWS } from '../json/layouts';
import { withoutPrompt } from '../rebuild/request';

/** A Gemini CLI session: one document, or a first row and then messages, which come again as they are completed. */
export const geminiCli: Format = {
  recognises: ({ sessionId, projectHash }) => typeof sessionId === 'string' && typeof projectHash === 'string',
  open({ file, dates, outbox, expect }) {
    expect(ROWS);
    const timeOf = (value: Json | undefined): number | undefined => dates.read([value]).time;
    const starts = new Map<string, { time?: number; follows?: string }>();
    let session: Json | undefined;
    let latest: string | undefined;
    let opening: string | undefined;
    let time: number | undefined;

    const add = (message: JsonObject, line: number): void => {
      const id = asString(message.id);
      if (message.type !== 'gemini' && isObject(message.tokens)) outbox.doubt(message.type, { file, line });
      if (message.type === 'user') opening ??= typedText(message.content);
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
          opening: start.follows ? undefined : opening,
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
      for (const message of asArray(row.messages ?? at(row, '$set', 'messages') ?? [row])) add(asObject(message), line);
    };
  },
};

/** Gemini CLI opens a session with context of its own, in markup. */
function typedText(content: Json | undefined): string | undefined {
  const text = asString(content) ?? asString(at(asArray(content)[0], 'text'));
  return text && !text.startsWith('<') ? text : undefined;
}

function usageOf({ input, cached, output, thoughts }: JsonObject): JsonObject {
  return {
    promptTokenCount: amountOf(input),
    cachedContentTokenCount: amountOf(cached),
    candidatesTokenCount: amountOf(output),
    thoughtsTokenCount: amountOf(thoughts),
  };
}
