// One run of an agent, for each format to write in its own way: a tool call, its result, and then a clock that ticks.
import { START, text } from './samples';

export const MODEL = 'claude-sonnet-4-5';
export const SCHEMA = { type: 'object', properties: { port: { type: 'string' } } };
const RULES = Array.from({ length: 300 }, (_, i) => `Rule ${i}: keep to the channel.`).join('\n');
const MARKER = { type: 'ephemeral' };

export const TURNS = [
  { read: 0, written: 2500, length: 1, clock: '09:00' },
  { read: 2500, written: 60, length: 3, clock: '09:00' },
  { read: 0, written: 2600, length: 5, clock: '09:01' },
].map(({ read, written, length, clock }, i) => ({
  id: `call${i}`,
  start: START + i * 30_000,
  system: `You are a harbour pilot. Now: 2026-05-01 ${clock}:00.\n${RULES}`,
  length,
  read,
  written,
  prompt: read + written + 3,
  usage: { input_tokens: 3, cache_read_input_tokens: read, cache_creation_input_tokens: written, output_tokens: 9 },
}));

export const EXPECTED = [
  [undefined, 2503, 0, undefined],
  [1, 2563, 2500, undefined],
  [2, 2603, 0, 'dynamic-value'],
];
/** What a log without prompts can show of it. */
export const EXPECTED_BLIND = [...EXPECTED.slice(0, 2), [2, 2603, 0, 'unexplained']];

/** The history, given how a format writes a message of text, the tool call and its result. */
export const history = ({ length }, said, call, result) =>
  [said('user', 'High tide?'), call, result, said('assistant', 'At noon.'), said('user', 'And low?')].slice(0, length);

export const wireBody = (turn) => ({
  model: MODEL,
  cache_control: MARKER,
  system: [text(turn.system)],
  tools: [{ name: 'tide', input_schema: SCHEMA }],
  messages: history(
    turn,
    (role, content) => ({ role, content }),
    { role: 'assistant', content: [{ type: 'tool_use', id: 't', name: 'tide', input: { port: 'Brest' } }] },
    { role: 'user', content: [{ type: 'tool_result', tool_use_id: 't', content: '12:00' }] },
  ),
});

export const chatMessages = (turn) => [
  { role: 'system', content: turn.system },
  ...history(
    turn,
    (role, content) => ({ role, content }),
    { role: 'assistant', tool_calls: [{ id: 't', function: { name: 'tide', arguments: '{"port":"Brest"}' } }] },
    { role: 'tool', tool_call_id: 't', content: '12:00' },
  ),
];

export const genAiMessages = (turn) =>
  history(
    turn,
    (role, content) => ({ role, parts: [{ type: 'text', content }] }),
    { role: 'assistant', parts: [{ type: 'tool_call', id: 't', name: 'tide', arguments: { port: 'Brest' } }] },
    { role: 'tool', parts: [{ type: 'tool_call_response', id: 't', response: '12:00' }] },
  );
