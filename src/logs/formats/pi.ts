import { asArray, asObject, asString, asText, at, type Json, type JsonObject } from '../../core/base/json';
import { costOf, elapsed, headersOf, UNANSWERED } from '../decoding/fields';
import type { Format } from '../decoding/format';
import { ROWS } from '../json/layouts';
import { usageOf } from '../decoding/usage';
import { withoutPrompt } from '../rebuild/request';
import { timeOf } from '../times/time';

/** Where a branch of the session stands at one row. */
interface Position {
  turn?: string;
  compacted?: boolean;
  thinking?: Json;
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
  open({ file, outbox, expect }) {
    expect(ROWS);
    const positions = new Map<Json | undefined, Position>();
    let latest: Position = {};
    let session: Json | undefined;
    let opening: string | undefined;
    let api = '';
    return (row, line) => {
      if (ECHOES.has(row.type)) return;
      if (row.type === 'session') session = row.id;
      const before = row.parentId === null ? {} : (positions.get(row.parentId) ?? latest);
      const message = asObject(row.message);
      opening ??= typedInPi(message);
      latest = { ...before, compacted: isCompaction(row) || before.compacted };
      if (row.thinkingLevel) latest.thinking = row.thinkingLevel === 'off' ? undefined : row.thinkingLevel;
      // A `usage` row is a call with no reply, such as one that keeps the cache warm.
      const call = message.role === 'assistant' ? message : row.type === 'usage' ? row : undefined;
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
          opening: isInThread && before.turn ? undefined : opening,
          ...withoutPrompt(call.model, PATHS.find(([name]) => name.test(api))?.[1] ?? '/v1/chat/completions'),
          request: { model: call.model, thinking: api.includes('anthropic') ? before.thinking : undefined },
          ...(isInThread && { follows: before.turn, compacted: before.compacted }),
          response,
          costUsd: costOf(at(call, 'usage', 'cost', 'total')),
        });
        if (isInThread && !response.error) latest = { turn: id, thinking: before.thinking };
      }
      if (row.id !== undefined) positions.set(row.id, latest);
    };
  },
};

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
