import { asArray, asObject, asString, asText, at, type Json, type JsonObject } from '../../core/base/json';
import type { RecordedMessage, RecordedMessages } from '../../core/model/client-record';
import { costOf, elapsed, headersOf, UNANSWERED } from '../decoding/fields';
import type { Format } from '../decoding/format';
import { ROWS } from '../json/layouts';
import { usageOf } from '../decoding/usage';
import { appendAll, asOpening, keptAfter, summaryMessage, toolCall, toolResult } from '../rebuild/recorded';
import { withoutPrompt } from '../rebuild/request';
import { timeOf } from '../times/time';

/** Where a branch of the session stands at one row. */
interface Position {
  turn?: string;
  compacted?: boolean;
  thinking?: Json;
  messages?: RecordedMessages;
}

const PATHS: [RegExp, string][] = [
  [/anthropic/, '/v1/messages'],
  [/responses/, '/v1/responses'],
  [/google|gemini/, ':generateContent'],
  [/bedrock/, '/converse'],
];

/** `pi --mode json` prints each reply several times. Its `message_end` is the one that counts. */
const ECHOES = new Set<Json | undefined>(['message_start', 'message_update', 'turn_end']);

/** A session of the pi coding agent: a tree of rows, or in older versions and in its printed events a list. */
export const pi: Format = {
  recognises: ({ type, id, cwd, message }) =>
    (type === 'session' && typeof id === 'string' && typeof cwd === 'string') || isMessage(type, message),
  hasOtherRecords: true,
  open({ file, outbox, expect, emptyRecord }) {
    expect(ROWS);
    const positions = new Map<Json | undefined, Position>();
    /** The last message ahead of each row: by the row's id, or in older versions by its index. */
    const messageBefore = new Map<Json | undefined, RecordedMessage | undefined>();
    let latest: Position = {};
    let session: Json | undefined;
    let opening: string | undefined;
    let api = '';
    return (row, line) => {
      if (ECHOES.has(row.type)) return;
      if (row.type === 'session') session = row.id;
      const before: Position = row.parentId === null ? {} : (positions.get(row.parentId) ?? latest);
      const message = asObject(row.message);
      opening ??= asOpening(typedInPi(message));
      const messages = before.messages ?? emptyRecord;
      if (messages) messageBefore.set(row.id ?? line - 1, messages.last);
      latest = { ...before, compacted: isCompaction(row) || before.compacted };
      if (row.thinkingLevel) latest.thinking = row.thinkingLevel === 'off' ? undefined : row.thinkingLevel;
      const call = callIn(row);
      if (!call && message.usage) outbox.doubt(message.role, { file, line });
      if (call) {
        api = asString(call.api) ?? api;
        const time = timeOf(call.timestamp);
        const response = responseOf(call);
        // A fork repeats its original's rows, which this id shows.
        const id = `pi ${asText(row.timestamp)} ${asText(row.id)} ${time}`;
        const isInThread = call === message || row.kind === 'cache_warm';
        outbox.add({
          source: { file, line },
          id,
          time,
          durationMs: elapsed(time, timeOf(row.timestamp)) || undefined,
          headers: headersOf({ 'user-agent': 'pi-coding-agent', 'x-session-id': session }),
          opening,
          ...withoutPrompt(call.model, PATHS.find(([name]) => name.test(api))?.[1] ?? '/v1/chat/completions'),
          request: { model: call.model, thinking: api.includes('anthropic') ? before.thinking : undefined },
          ...(isInThread && { follows: before.turn, compacted: before.compacted }),
          record: messages && isInThread ? { messages, reply: contentOf(call) } : undefined,
          response,
          costUsd: costOf(at(call, 'usage', 'cost', 'total')),
        });
        if (isInThread && !response.error) latest = { turn: id, thinking: before.thinking };
      }
      latest.messages = messages && withRow(messages, row, messageBefore);
      if (row.id !== undefined) positions.set(row.id, latest);
    };
  },
};

/** A `usage` row is a call with no reply, such as one that keeps the cache warm. */
function callIn(row: JsonObject): JsonObject | undefined {
  if (at(row.message, 'role') === 'assistant') return asObject(row.message);
  return row.type === 'usage' ? row : undefined;
}

function withRow(
  messages: RecordedMessages,
  row: JsonObject,
  messageBefore: Map<Json | undefined, RecordedMessage | undefined>,
): RecordedMessages {
  if (isCompaction(row)) {
    const { summary, firstKeptEntryId, firstKeptEntryIndex } = asObject(row.result ?? row);
    const firstKept = firstKeptEntryId ?? firstKeptEntryIndex;
    const kept = messageBefore.has(firstKept) ? keptAfter(messages, messageBefore.get(firstKept)) : [];
    return appendAll(messages.take(0), [summaryMessage(summary), ...kept]);
  }
  const message = recordedIn(row);
  return message ? messages.append(message) : messages;
}

/** Nothing for a row that the model never sees. */
function recordedIn(row: JsonObject): RecordedMessage | undefined {
  if (row.type === 'custom_message') return { role: 'system', content: row.content };
  if (row.type === 'branch_summary') return { role: 'system', content: row.summary };
  const message = asObject(row.message);
  switch (message.role) {
    case 'user':
      return { role: 'user', content: message.content };
    case 'assistant':
      return { role: 'assistant', content: contentOf(message) };
    case 'toolResult':
      return toolResult(message.toolCallId, message.content, message.isError === true);
    case 'bashExecution':
      if (message.excludeFromContext) return undefined;
      return { role: 'user', content: `!${asText(message.command)}\n${asText(message.output)}` };
    default:
      return undefined;
  }
}

function contentOf({ content }: JsonObject): Json[] {
  return asArray(content).map((part) => {
    const { type, id, name, arguments: input, thinking, thinkingSignature: signature, text } = asObject(part);
    if (type === 'toolCall') return toolCall(id, name, input);
    if (type === 'thinking') return { type, thinking, signature };
    return type === 'text' ? { type, text } : part;
  });
}

/** An event, or a row of a session whose first row is gone. */
function isMessage(type: Json | undefined, message: Json | undefined): boolean {
  return (
    /^message(_start|_end)?$/.test(asText(type)) &&
    typeof at(message, 'timestamp') === 'number' &&
    Boolean(at(message, 'role'))
  );
}

function isCompaction({ type, result }: JsonObject): boolean {
  return type === 'compaction' || (Boolean(result) && asText(type).endsWith('compaction_end'));
}

/** What the user typed. pi replaces the command of a skill with that skill's text. */
export function typedInPi(message: Json | undefined): string | undefined {
  const { role, content } = asObject(message);
  if (role !== 'user') return undefined;
  const text = asString(content) ?? asString(at(asArray(content)[0], 'text'));
  return text?.replace(/^<skill name="([^"]*)"[^]*?<\/skill>\s*/, '/skill:$1 ').trim() || undefined;
}

function responseOf({ usage, errorMessage, stopReason }: JsonObject): JsonObject {
  const { input, output, cacheRead: read, cacheWrite: written, cacheWrite1h: writtenLong } = asObject(usage);
  if (input || read || written) return { usage: usageOf({ input, output, read, written, writtenLong }, true) };
  if (stopReason === 'aborted') return UNANSWERED;
  return stopReason === 'error' ? { error: { message: errorMessage } } : {};
}
