// Seeded logs of the shapes that users open. Each takes a path and a size, and all are billed.
import { hash, randomUUID } from 'node:crypto';
import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import stableStringify from 'fast-json-stable-stringify';
import { code, line, MARK, nextTime, TOOLS } from './generate';

const MODEL = 'claude-sonnet-4-6';
const RULES = code(8000);
const FEW_TOOLS = TOOLS.slice(0, 2);

const said = (role, text) => ({ role, content: [{ type: 'text', text }] });
const tokensOf = (value) => Math.ceil(JSON.stringify(value).length / 3.6);
const billed = (prompt, read) => ({
  input_tokens: 2,
  cache_read_input_tokens: read,
  cache_creation_input_tokens: prompt - read,
  output_tokens: 60,
});

function write(file, records) {
  const handle = openSync(file, 'w');
  for (const record of records) writeSync(handle, line(record));
  closeSync(handle);
}

/** A chat on Claude. `kept` is how many earlier messages it sends, and `isWarm` whether another has stored its start. */
function* chat(turns, { kept = Infinity, hasClock = false, isWarm = false, step = 15_000 } = {}) {
  let history = [];
  let stored = 0;
  let isTrimmed = false;
  for (let turn = 0; turn < turns; turn++) {
    const time = nextTime(step);
    const system = [{ type: 'text', text: hasClock ? `It is ${time}.\n${RULES}` : RULES, ...MARK }];
    const question = said('user', code(900));
    const messages = [...history, { role: 'user', content: [{ ...question.content[0], ...MARK }] }];
    const request = { model: MODEL, max_tokens: 1024, tools: FEW_TOOLS, system, messages };
    const start = tokensOf([FEW_TOOLS, system]);
    const isCold = hasClock || (!stored && !isWarm);
    const shared = isTrimmed || !stored ? start : stored;
    const read = isCold ? 0 : shared;
    const reply = said('assistant', code(200));
    stored = tokensOf(request);
    const response = { id: randomUUID(), model: MODEL, ...reply, usage: billed(stored, read) };
    yield { time, url: 'https://api.anthropic.com/v1/messages', request, status: 200, response };
    history.push(question, reply);
    isTrimmed = history.length > kept;
    history = history.slice(-kept);
  }
}

/** The turns of some chats in turn. */
function* together(count, turns, hasClock = false) {
  const chats = Array.from({ length: count }, (_, i) => chat(turns, { hasClock, isWarm: i > 0, step: 100 }));
  for (let turn = 0; turn < turns; turn++) for (const one of chats) yield one.next().value;
}

/** A Claude Code session of 40 turns, with the rows that record each request. */
function* transcript(sessionId, cwd, shape) {
  const digestOf = (value) => hash('sha256', stableStringify(value));
  const shapeHash = digestOf(shape);
  let parentUuid = null;
  let base;
  let unsent = [];
  const row = (message, fields = {}) => {
    const uuid = randomUUID();
    const made = {
      type: message.role,
      uuid,
      parentUuid,
      sessionId,
      cwd,
      timestamp: nextTime(4000),
      version: '2.1.358',
    };
    parentUuid = uuid;
    unsent.push(digestOf({ role: message.role, content: message.content }));
    return { ...made, message, ...fields };
  };
  yield { type: 'api-request-shape', sessionId, shapeHash, shape };
  yield row(said('user', code(200)));
  for (let turn = 0; turn < 40; turn++) {
    const prompt = 14_000 + 900 * turn;
    const id = randomUUID();
    const marks = [
      ['system', 0],
      ['messages', 2 * turn, 'content', 0],
    ];
    yield {
      type: 'api-request',
      id,
      sessionId,
      timestamp: nextTime(20),
      shapeHash,
      params: { model: MODEL },
      base,
      keep: 2 * turn + 1 - unsent.length,
      tail: unsent,
      cacheControl: marks.map((path) => ({ path, value: MARK.cache_control })),
    };
    base = id;
    unsent = [];
    const call = { type: 'tool_use', id: `toolu_${id}`, name: TOOLS[0].name, input: { file: `part${turn}.ts` } };
    const usage = billed(prompt, turn && prompt - 900);
    yield row(
      { id: `msg_${id}`, role: 'assistant', model: MODEL, content: [call], usage },
      { requestId: id, requestRef: id },
    );
    yield row({ role: 'user', content: [{ type: 'tool_result', tool_use_id: call.id, content: code(3000) }] });
  }
}

/** A Codex session that compacts its history after every `stretch` turns. */
function* rollout(turns, stretch) {
  const row = (type, payload) => ({ timestamp: nextTime(2000), type, payload });
  const typed = (text) => ({ type: 'message', role: 'user', content: [{ type: 'input_text', text }] });
  yield row('session_meta', { id: randomUUID(), cwd: '/shop', base_instructions: { text: RULES } });
  yield row('turn_context', { model: 'gpt-5.5' });
  yield row('response_item', typed(code(200)));
  let total = 0;
  for (let turn = 0; turn < turns; turn++) {
    const age = turn % stretch;
    const prompt = 2600 + 320 * age;
    const read = age ? prompt - 320 - ((prompt - 320) % 128) : turn && 1920;
    if (turn && !age) yield row('compacted', { replacement_history: [typed(code(1500))] });
    const id = `call_${turn}`;
    yield row('response_item', { type: 'reasoning', summary: [], encrypted_content: btoa(code(300)) });
    yield row('response_item', {
      type: 'function_call',
      call_id: id,
      name: 'shell',
      arguments: `{"file":"part${turn}.ts"}`,
    });
    const last_token_usage = { input_tokens: prompt, cached_input_tokens: read, output_tokens: 30 };
    total += prompt;
    const info = { last_token_usage, total_token_usage: { input_tokens: total } };
    yield row('event_msg', { type: 'token_count', info });
    yield row('response_item', { type: 'function_call_output', call_id: id, output: code(1000) });
  }
}

/** As Claude Code's own folder holds them, for a project at `cwd`. */
export function writeTranscripts(folder, count, cwd = '/shop') {
  const project = join(folder, 'projects', cwd.replace(/[^a-z\d]/gi, '-'));
  mkdirSync(project, { recursive: true });
  const shape = { system: [{ type: 'text', text: code(12_000) }], tools: TOOLS };
  for (let i = 0; i < count; i++) {
    const id = randomUUID();
    write(join(project, `${id}.jsonl`), transcript(id, cwd, shape));
    nextTime(3_600_000);
  }
}

/** With the size to measure, and the target for `report` as a multiple of parsing. */
export const SHAPES = [
  ['Three turns', 3, 3, (file, n) => write(file, chat(n))],
  ['A steady chat of 400 turns', 400, 1, (file, n) => write(file, chat(n))],
  ['A clock on each of 400 turns', 400, 1, (file, n) => write(file, chat(n, { hasClock: true }))],
  ['A sliding window, 2,000 turns', 2000, 2, (file, n) => write(file, chat(n, { kept: 40 }))],
  ['20,000 separate requests', 20_000, 2, (file, n) => write(file, together(n, 1))],
  ['9,000 separate requests with a clock', 9000, 3, (file, n) => write(file, together(n, 1, true))],
  ['300 users at once', 300, 2, (file, n) => write(file, together(n, 10))],
  ['250 users at once, with a clock', 250, 3, (file, n) => write(file, together(n, 10, true))],
  ['300 Claude Code transcripts', 300, 3, writeTranscripts],
  ['Codex, 5,000 turns', 5000, 6, (file, n) => write(file, rollout(n, 500))],
  ['Codex, 2,500 turns with no compaction', 2500, 6, (file, n) => write(file, rollout(n, Infinity))],
];
