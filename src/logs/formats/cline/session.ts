// A session of Cline's SDK, which its command line and its newer extension store as `ID.messages.json`.
import { asArray, asObject, asString, asText, at, type JsonObject } from '../../../core/base/json';
import type { Exchange, Source } from '../../../core/model/exchange';
import { costOf, elapsed } from '../../decoding/fields';
import type { FileContext } from '../../decoding/format';
import { usageOf } from '../../decoding/usage';
import { billedCall } from '../../rebuild/billed-call';
import { timeOf } from '../../times/time';

export function isSession({ version, sessionId, updated_at: updated, messages }: JsonObject): boolean {
  return version === 1 && typeof sessionId === 'string' && updated !== undefined && Array.isArray(messages);
}

export function addSession({ sessionId, messages }: JsonObject, source: Source, context: FileContext): void {
  const { outbox } = context;
  let recorded = context.emptyRecord;
  let previous: Exchange | undefined;
  let opening: string | undefined;
  let asked: number | undefined;
  let repliesWithoutCounts = 0;
  for (const [index, message] of asArray(messages).map(asObject).entries()) {
    const time = timeOf(message.ts);
    const record = recorded && { messages: recorded, reply: message.content };
    recorded = recorded?.append({
      role: message.role === 'assistant' ? 'assistant' : 'user',
      content: message.content,
    });
    if (message.role !== 'assistant') {
      const typed = typedInCline(message);
      opening ||= typed;
      if (typed) repliesWithoutCounts = 0;
      asked = time;
    } else if (!message.metrics) repliesWithoutCounts++;
    else if (repliesWithoutCounts > 0) {
      // Where the calls of a run have no counts of their own, Cline gives the last reply their sum.
      outbox.skip({ ...source, reason: `messages[${index}] holds only the sum of several calls`, isHole: true });
      repliesWithoutCounts = 0;
    } else {
      const {
        inputTokens: input,
        outputTokens: output,
        cacheReadTokens: read,
        cacheWriteTokens: written,
        cost,
      } = asObject(message.metrics);
      const { id: model, provider } = asObject(message.modelInfo);
      previous = {
        source,
        id: `cline ${asText(message.id ?? `${asText(sessionId)} ${index}`)} ${time}`,
        // A reply is stamped at its end. What came before it is nearer to the start of its request.
        time: asked ?? time,
        durationMs: elapsed(asked, time),
        ...billedCall({ userAgent: 'Cline/', session: sessionId, provider, model }),
        follows: previous?.id,
        opening: previous ? undefined : opening,
        record,
        response: { usage: usageOf({ input, output, read, written }) },
        costUsd: costOf(cost),
      };
      outbox.add(previous);
    }
  }
}

function typedInCline({ content }: JsonObject): string {
  return withoutTags(asString(content) ?? asString(at(asArray(content)[0], 'text')) ?? '');
}

/** Cline wraps what the user typed in a tag. */
export function withoutTags(text: string): string {
  return text.replace(/<\/?(user_input|task)\b[^>]*>/g, '').trim();
}
