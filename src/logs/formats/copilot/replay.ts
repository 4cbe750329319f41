import { asArray, asObject, at, type Json, type JsonObject } from '../../../core/base/json';
import { amountOf } from '../../decoding/fields';
import { eachRecord, type Format } from '../../decoding/format';
import { rebuild } from '../../rebuild/request';

const ROLES = ['system', 'user', 'assistant', 'tool'];
const PART = { text: 1, breakpoint: 3 };

/** A record is one request of a `.chatreplay.json`, which Copilot Chat's debug view exports. */
export const copilotReplay: Format = {
  recognises: isRequest,
  open: eachRecord((record, { parser, dates }) => {
    if (!isRequest(record)) return undefined;
    const { model, tools, usage, startTime, duration, timeToFirstToken } = asObject(record.metadata);
    const logged = at(record, 'requestMessages', 'messages');
    const messages = Array.isArray(logged) ? logged.map(asObject).map(messageOf) : undefined;
    const hasFailed = record.type === 'ChatMLFailure';
    return {
      ...dates.read([startTime]),
      firstByteMs: amountOf(timeToFirstToken),
      headers: { 'user-agent': 'GitHubCopilotChat' },
      durationMs: amountOf(duration),
      ...rebuild({ model, provider: 'copilot', messages, tools: asArray(tools), keepsMarkers: true }, parser),
      response: { usage, error: hasFailed ? { message: at(record, 'response', 'reason') } : undefined },
    };
  }),
};

function isRequest({ kind, requestMessages, metadata }: JsonObject): boolean {
  return requestMessages !== undefined || (kind === 'request' && at(metadata, 'maxPromptTokens') !== undefined);
}

function messageOf({ role, content, toolCalls, toolCallId }: JsonObject): JsonObject {
  const parts = asArray(content).map(asObject);
  const isMarked = parts.some(({ type }) => amountOf(type) === PART.breakpoint);
  return {
    role: ROLES[Number(role)] ?? role,
    content: parts
      .filter(({ type }) => amountOf(type) !== PART.breakpoint)
      .map((part): Json => (amountOf(part.type) === PART.text ? { type: 'text', text: part.text } : part)),
    tool_calls: toolCalls,
    tool_call_id: toolCallId,
    cache_control: isMarked ? { type: 'ephemeral' } : undefined,
  };
}
