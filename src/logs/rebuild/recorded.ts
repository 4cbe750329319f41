// Builds the messages of a client's record, for the readers of transcripts.
import { asArray, asString, at, type Json, type JsonObject } from '../../core/base/json';
import type { RecordedMessage, RecordedMessages } from '../../core/model/client-record';

/** A title needs no more, and an export repeats it on every line. */
const LONGEST_OPENING = 200;

export function toolCall(id: Json | undefined, name: Json | undefined, input: Json | undefined): JsonObject {
  return { type: 'tool_use', id, name, input };
}

export function toolResult(callId: Json | undefined, content: Json | undefined, isError = false): RecordedMessage {
  return { role: 'user', content: [{ type: 'tool_result', tool_use_id: callId, content, is_error: isError }] };
}

export function summaryMessage(summary: Json | undefined): RecordedMessage {
  return { role: 'user', content: [{ type: 'compaction', content: summary }] };
}

/** The messages that a compaction keeps: those after the last one that it drops, less any earlier summary. */
export function keptAfter(messages: RecordedMessages, lastDropped: RecordedMessage | undefined): RecordedMessage[] {
  const isDropped = (message: RecordedMessage): boolean =>
    message === lastDropped || at(asArray(message.content)[0], 'type') === 'compaction';
  return messages.slice(messages.findLastIndex(isDropped) + 1);
}

export function appendAll(messages: RecordedMessages, added: RecordedMessage[]): RecordedMessages {
  return added.reduce((chain, message) => chain.append(message), messages);
}

/** The texts of a content that is a string or a list of parts. */
export function textsIn(content: Json | undefined): string[] {
  if (typeof content === 'string') return [content];
  return asArray(content)
    .map((part) => asString(at(part, 'text')))
    .filter((text) => text !== undefined);
}

export function asOpening(typed: string | undefined): string | undefined {
  return typed?.trim().slice(0, LONGEST_OPENING) || undefined;
}
