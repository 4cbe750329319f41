import { createHash } from 'node:crypto';
import stableStringify from 'fast-json-stable-stringify';
import { CaptureEncoder } from '../../src/logs/store/encoder';

export const START = Date.UTC(2026, 4, 1, 9);
export const iso = (seconds) => new Date(START + seconds * 1000).toISOString();
export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
export const text = (text) => ({ type: 'text', text });

/** The request of one turn of a conversation, with all its history. */
export function body(turn, topic = 'tides') {
  const messages = [{ role: 'user', content: `Tell me about ${topic}: 潮 🌊 "why"\\` }];
  for (let i = 0; i < turn; i++) {
    messages.push(
      { role: 'assistant', content: [text(`Part ${i} on ${topic} }]`)] },
      { role: 'user', content: 'More' },
    );
  }
  const tools = [{ name: 'look', input_schema: { type: 'object' } }];
  return { model: 'claude-sonnet-4-6', max_tokens: 9, system: [text('Be brief.\n')], tools, messages };
}

export const URL = 'https://api.anthropic.com/v1/messages';
export const call = (turn, topic?) => ({
  time: iso(turn * 10),
  url: URL,
  request: body(turn, topic),
  status: 200,
  response: { id: `msg_${turn}`, usage: { input_tokens: 10 + turn } },
});
export const calls = [0, 1, 2].map((turn) => call(turn));

export const harEntry = ({ time, url, request, response }) => ({
  startedDateTime: time,
  time: 900,
  timings: { receive: 600 },
  request: { method: 'POST', url, httpVersion: 'HTTP/2', headers: [], postData: { text: JSON.stringify(request) } },
  response: { status: 200, content: { text: JSON.stringify(response) } },
});
export const har = (entries) => ({ log: { version: '1.2', creator: { name: 'x' }, entries, pages: [{ id: 'p' }] } });

export const traced = ({ time, url, request, response }) => ({
  request: { timestamp: Date.parse(time) / 1000, method: 'POST', url, headers: {}, body: request },
  response: { timestamp: Date.parse(time) / 1000 + 0.25, status_code: 200, body: response },
});

const hashOf = (message) => createHash('sha256').update(stableStringify(message)).digest('hex');

/** Writes rows as Claude Code does, each linked to the one before and a second later. */
export class Transcript {
  rows = [];
  last = null;

  constructor(
    private common: object = { sessionId: 'main' },
    private prefix = 'row',
  ) {}

  row(row) {
    const uuid = `${this.prefix}${this.rows.length}`;
    this.rows.push({ parentUuid: this.last, uuid, timestamp: iso(this.rows.length), ...this.common, ...row });
    this.last = uuid;
    return this;
  }

  user(content) {
    return this.row({ type: 'user', message: { role: 'user', content } });
  }

  reply(id, block, { row = {}, ...message } = {}) {
    const usage = { input_tokens: 3, output_tokens: 1 };
    const reply = { id, role: 'assistant', model: 'claude-opus-4-6', content: [block], usage, ...message };
    return this.row({ type: 'assistant', message: reply, ...row });
  }

  shape(shape) {
    this.rows.push({ type: 'api-request-shape', shapeHash: 'shape', shape, ...this.common });
    return this;
  }

  blob(message) {
    this.rows.push({ type: 'api-request-blob', hash: hashOf(message), message, ...this.common });
    return this;
  }

  request(id, tail, more = {}) {
    const params = { model: 'claude-opus-4-6', betas: ['one', 'two'] };
    const row = { type: 'api-request', id, timestamp: iso(this.rows.length), shapeHash: 'shape', params, keep: 0 };
    this.rows.push({ ...row, tail: tail.map(hashOf), ...this.common, ...more });
    return this;
  }
}

export const SHAPE = { system: [text('Rules')], tools: [{ name: 'Read' }] };
const HELLO = { role: 'user', content: 'Hello' };

export const transcript = new Transcript()
  .user('Hello')
  .shape(SHAPE)
  .request('first', [HELLO], { cacheControl: [{ path: ['messages', 0, 'content', 0], value: { type: 'ephemeral' } }] })
  .reply('msg_1', text('Hi'), { row: { requestRef: 'first' } })
  .reply('msg_1', text('there'), { row: { requestRef: 'first' } })
  .user('Bye')
  .request(
    'second',
    [
      { role: 'assistant', content: [text('Hi'), text('there')] },
      { role: 'user', content: 'Bye' },
    ],
    { base: 'first', keep: 1 },
  )
  .reply('msg_2', text('Bye'), { row: { requestRef: 'second' } })
  .user('From an older version')
  .reply('msg_3', text('Yes')).rows;

/** Rows of a Codex rollout. */
export const codex = {
  meta: (meta = {}) => ['session_meta', { id: 'thread', timestamp: iso(0), ...meta }],
  settings: (settings = {}) => ['turn_context', { model: 'gpt-5.5', ...settings }],
  item: (item) => ['response_item', item],
  event: (type, more = {}) => ['event_msg', { type, ...more }],
  usage: (input_tokens, response_id = `resp_${input_tokens}`) => [
    'token_usage_record',
    { response_id, usage: { input_tokens, cached_input_tokens: 5 } },
  ],
  count: (input_tokens, total) =>
    codex.event('token_count', {
      info: { last_token_usage: { input_tokens }, total_token_usage: { input_tokens: total } },
    }),
  rows: (...rows) => rows.map(([type, payload], ordinal) => ({ timestamp: iso(ordinal), ordinal, type, payload })),
};
export const said = (role, text) => ({ type: 'message', role, content: [{ type: 'input_text', text }] });

const rollout = codex.rows(
  codex.meta(),
  codex.settings(),
  codex.item(said('user', 'Hello')),
  codex.count(10, 10),
  codex.item(said('assistant', 'Hi')),
  codex.item(said('user', 'Bye')),
  codex.item(said('assistant', 'Bye')),
  codex.usage(20),
);

const encoder = new CaptureEncoder();

/** One small log of every format and layout. */
export const LOGS = {
  'exchange log': jsonl(calls),
  'bare bodies': jsonl(calls.map(({ request }) => request)),
  'string bodies': jsonl(calls.map((call) => ({ ...call, request: JSON.stringify(call.request) }))),
  array: JSON.stringify(calls),
  'indented array': JSON.stringify(calls, null, 2),
  HAR: JSON.stringify(har(calls.map(harEntry)), null, 2),
  'claude-trace': jsonl(calls.map(traced)),
  LiteLLM: jsonl(calls.map(({ request, response }) => ({ messages: request.messages, kwargs: {}, response }))),
  transcript: jsonl(transcript),
  rollout: jsonl(rollout),
  capture: calls.map((call) => encoder.encode({ ...call, time: Date.parse(call.time) })).join(''),
};

/** A zstd frame with one uncompressed block, since Node 20 cannot write zstd. */
export function zstdFrame(text) {
  const content = Buffer.from(text);
  const header = Buffer.from('28b52ffd0050000000', 'hex');
  header.writeUIntLE((content.length << 3) | 1, 6, 3);
  return Buffer.concat([header, content]);
}
