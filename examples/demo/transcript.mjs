// Writes examples/claude-code.jsonl: an invented session in Claude Code's format, with a break and a switch of model.
import { writeFileSync } from 'node:fs';

const SONNET = 'claude-sonnet-4-6';
const OPUS = 'claude-opus-4-6';
const HEAD_TOKENS = 19_000;
const REPLY_TOKENS = 120;

const TASKS = [
  { asks: 'Why is the cart total a cent off?', reads: ['src/cart.ts', 'src/tax.ts', 'src/money.ts'], model: SONNET },
  { asks: 'Round once, at the end.', reads: ['src/checkout.ts', 'test/cart.test.ts'], model: SONNET },
  {
    asks: 'Back from lunch. Does the invoice need it too?',
    reads: ['src/invoice.ts'],
    model: SONNET,
    pauseMinutes: 42,
  },
  { asks: 'Review the whole change.', reads: ['src/refund.ts'], model: OPUS },
];

const lines = [];
let time = Date.UTC(2026, 11, 30, 11, 0);
let cached = 0;
let prompt = HEAD_TOKENS;

function record(type, message, seconds) {
  time += seconds * 1000;
  const n = lines.length + 1;
  const ids = { uuid: `entry-${n}`, parentUuid: n > 1 ? `entry-${n - 1}` : null, sessionId: 'example' };
  lines.push({ type, ...ids, isSidechain: false, timestamp: new Date(time).toISOString(), message });
}

function reply(model, content) {
  const usage = {
    input_tokens: 3,
    cache_read_input_tokens: cached,
    cache_creation_input_tokens: prompt - cached,
    output_tokens: REPLY_TOKENS,
  };
  record('assistant', { id: `msg_${lines.length}`, type: 'message', role: 'assistant', model, content, usage }, 6);
  cached = prompt;
  prompt += REPLY_TOKENS;
}

let lastModel = SONNET;
for (const { asks, reads, model, pauseMinutes = 1 } of TASKS) {
  if (pauseMinutes > 5 || model !== lastModel) cached = 0;
  lastModel = model;
  record('user', { role: 'user', content: asks }, pauseMinutes * 60);
  prompt += 15;
  for (const file of reads) {
    const id = `toolu_${lines.length}`;
    reply(model, [{ type: 'tool_use', id, name: 'Read', input: { file_path: file } }]);
    const content = Array.from({ length: 120 }, (_, n) => `${n + 1}\t// Line ${n + 1} of ${file}.`).join('\n');
    record('user', { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] }, 1);
    prompt += 1700;
  }
  reply(model, [{ type: 'text', text: `I have read ${reads.join(' and ')}.` }]);
}
writeFileSync(
  new URL('../claude-code.jsonl', import.meta.url),
  lines.map((line) => `${JSON.stringify(line)}\n`).join(''),
);
