import { asArray, asObject, at, type Json, type JsonObject } from '../../../core/json';
import { amountOf } from '../../fields';
import { eachRecord, type Format } from '../../format';
import { rebuild } from '../../rebuild/request';
import { timeOf } from '../../time';

const ROLES = ['system', 'user', 'assistant', 'tool'];
const PART = { text: 1, breakpoint: 3 };

/** A record is one request of a `.chatreplay.json`, which Copilot Chat's debug view exports. */
export const copilotReplay: Format = {
  recognises: ({ kind, metadata, requestMessages }) => kind === 'request' && Boolean(metadata ?? requestMessages),
  open: eachRecord((record, { parser }) => {
    const { model, tools, usage, startTime, duration, timeToFirstToken } = asObject(record.metadata);
    const logged = at(record, 'requestMessages', 'messages');
    const messages = Array.isArray(logged) ? logged.map(asObject).map(messageOf) : undefined;
    const hasFailed = record.type === 'ChatMLFailure';
    return {
      time: timeOf(startTime),
      firstByteMs: amountOf(timeToFirstToken),
      durationMs: amountOf(duration),
      ...rebuild({ model, provider: 'copilot', messages, tools: asArray(tools) }, parser),
      lacksMarkers: !JSON.stringify(messages ?? []).includes('"cache_control":') || undefined,
      response: { usage, error: hasFailed ? { message: at(record, 'response', 'reason') } : undefined },
    };
  }),
};

function messageOf({ role, content, toolCalls, toolCallId }: JsonObject): JsonObject {
  const parts = asArray(content).map(asObject);
  const isMarked = parts.some(({ type }) => type === PART.breakpoint);
  return {
    role: typeof role === 'number' ? ROLES[role] : role,
    content: parts
      .filter(({ type }) => type !== PART.breakpoint)
      .map((part): Json => (part.type === PART.text ? { type: 'text', text: part.text } : part)),
    tool_calls: toolCalls,
    tool_call_id: toolCallId,
    cache_control: isMarked ? { type: 'ephemeral' } : undefined,
  };
}
