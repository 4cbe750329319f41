import { asArray, asObject, asString, at, isObject, type Json } from '../../../core/base/json';
import type { RecordedMessages } from '../../../core/model/client-record';
import type { Exchange } from '../../../core/model/exchange';
import { headersOf } from '../../decoding/fields';
import type { Format } from '../../decoding/format';
import { ROWS } from '../../json/layouts';
import { withoutPrompt } from '../../rebuild/request';
import { timeOf } from '../../times/time';
import { recordedIn, typedInClaude } from './record';

interface Thread {
  turn?: Exchange;
  /** When the last user message came, which is just before the next request. */
  time?: number;
  compacted?: boolean;
  opening?: string;
  messages?: RecordedMessages;
}

/** What the Claude Agent SDK yields, and `claude --output-format stream-json` prints. */
export const claudeStream: Format = {
  recognises: ({ type, subtype, session_id: session, message }) =>
    typeof session === 'string' &&
    ((type === 'system' && Boolean(subtype)) || (type === 'assistant' && isObject(message))),
  hasOtherRecords: true,
  open({ file, outbox, expect, emptyRecord }) {
    expect(ROWS);
    /** By the tool call that started a subagent, or else by the session. */
    const threads = new Map<Json | undefined, Thread>();
    return (row, line) => {
      const key = row.parent_tool_use_id ?? row.session_id;
      const thread = threads.get(key) ?? { messages: emptyRecord };
      threads.set(key, thread);
      if (row.type === 'user') thread.time = timeOf(row.timestamp);
      if (row.subtype === 'compact_boundary') {
        thread.compacted = true;
        thread.messages = emptyRecord;
      }
      const { turn, messages } = thread;
      const said = messages && recordedIn(row);
      if (said) thread.messages = messages.append(said);
      thread.opening ??= typedInClaude(row);
      // A reply's rows carry the usage at its start. Only the partial messages have the final count.
      if (turn && at(row, 'event', 'type') === 'message_delta') {
        const usage = { ...asObject(turn.response?.usage), output_tokens: at(row, 'event', 'usage', 'output_tokens') };
        thread.turn = { ...turn, response: { ...turn.response, usage } };
        outbox.add(thread.turn);
      }
      const message = asObject(row.message);
      const id = asString(message.id);
      if (row.type !== 'assistant' && message.usage) outbox.doubt(row.type, { file, line });
      if (row.type !== 'assistant' || !id || message.model === '<synthetic>') return;
      if (turn?.id === id) {
        const content = [...asArray(turn.response?.content), ...asArray(message.content)];
        thread.turn = { ...turn, response: { ...message, content } };
      } else {
        thread.turn = {
          source: { file, line },
          id,
          time: thread.time ?? timeOf(row.timestamp),
          headers: headersOf({
            'x-claude-code-session-id': row.session_id,
            'x-claude-code-agent-id': row.parent_tool_use_id ?? undefined,
          }),
          ...withoutPrompt(message.model, '/v1/messages'),
          follows: turn?.id,
          compacted: thread.compacted,
          opening: thread.opening,
          record: messages && { messages },
          response: message,
        };
      }
      // Both belonged to this request, and must not pass to the next.
      thread.time = undefined;
      thread.compacted = undefined;
      // Where the session's transcript is read too, its account of the turn counts.
      outbox.add(thread.turn, { copy: true });
    };
  },
};
