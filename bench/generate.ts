// Seeded input for the benchmarks.
import { closeSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';

const NAMES =
  'basket invoice parcel voucher ledger stock carrier refund address session report queue token batch'.split(' ');
export const MARK = { cache_control: { type: 'ephemeral' } };

let state = 2026;
function below(limit) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return state % limit;
}
const name = () => NAMES[(below(1 << 30) >> 8) % NAMES.length];

/** Text like source code, at about 4 characters a token. */
export function code(length) {
  const lines = [];
  for (let size = 0; size < length; size += lines.at(-1).length) {
    lines.push(`  const ${name()}${below(977)} = await ${name()}.${name()}("${name()}", ${name()});\n`);
  }
  return lines.join('');
}

export const TOOLS = Array.from({ length: 20 }, (_, i) => ({
  name: `${NAMES[i % NAMES.length]}_${i}`,
  description: code(1500),
  input_schema: { type: 'object', properties: { file: { type: 'string' } } },
}));
const RULES = code(20_000);

/** The exchanges of a tool loop. Each adds 4 kB to the history, and the system prompt changes every 50 turns. */
export function* toolLoop(turns, label = 'a') {
  const messages = [];
  let latest = { type: 'text', text: code(4000) };
  for (let turn = 0; turn < turns; turn++) {
    const system = [{ type: 'text', text: `${RULES}\nStage: ${NAMES[Math.floor(turn / 50) % NAMES.length]}`, ...MARK }];
    const sent = [...messages, { role: 'user', content: [{ ...latest, ...MARK }] }];
    yield exchange({ model: 'claude-sonnet-4-6', max_tokens: 1024, tools: TOOLS, system, messages: sent });
    const id = `call_${label}_${turn}`;
    const call = { type: 'tool_use', id, name: TOOLS[below(TOOLS.length)].name, input: { file: `${name()}.ts` } };
    messages.push({ role: 'user', content: [latest] }, { role: 'assistant', content: [call] });
    latest = { type: 'tool_result', tool_use_id: id, content: code(4000) };
  }
}

/** A request of about 200,000 tokens in one message, which shares nothing with any other. */
export function stranger() {
  const messages = [{ role: 'user', content: [{ type: 'text', text: code(850_000), ...MARK }] }];
  return exchange({
    model: 'claude-sonnet-4-6',
    max_tokens: 1024,
    tools: [{ name: code(40), input_schema: {} }],
    system: code(2000),
    messages,
  });
}

let clock = Date.UTC(2026, 11, 1);

export function nextTime(step) {
  clock += step;
  return new Date(clock).toISOString();
}

function exchange(request) {
  return {
    time: nextTime(15_000),
    url: 'https://api.anthropic.com/v1/messages',
    request,
    status: 200,
  };
}

export const line = (record) => `${JSON.stringify(record)}\n`;

export function writeLog(file, turns, conversations = 1) {
  const handle = openSync(file, 'w');
  for (let i = 0; i < conversations; i++) for (const record of toolLoop(turns, i)) writeSync(handle, line(record));
  closeSync(handle);
  return file;
}

/** Modules of 200 lines, in both languages. Each imports the one before, and every fifth builds a prompt. */
export function writeProject(folder, count) {
  mkdirSync(folder);
  for (let i = 0; i < count; i++) {
    const isPython = i % 2 === 1;
    const step = (k) =>
      isPython
        ? `def step${k}(items):\n    ${name()} = [item for item in items if item.${name()} > ${k}]\n    note = f"{len(items)} of ${name()}"\n    return earlier(items), note\n\n`
        : `export function step${k}(items: Item[]) {\n  const ${name()} = items.filter((item) => item.${name()} > ${k});\n  return [earlier(items), \`\${items.length} of ${name()}\`];\n}\n\n`;
    const clock = i % 10 < 2;
    const head = isPython
      ? `from datetime import datetime\nfrom module${Math.max(1, i - 2)} import step0 as earlier\ndef ${clock ? 'system_prompt' : 'stamp'}():\n    return f"You keep the ${name()}. It is now {datetime.now()}."\n\n`
      : `import { step0 as earlier } from './module${Math.max(0, i - 2)}';\nexport function ${clock ? 'systemPrompt' : 'stamp'}() {\n  return \`You keep the ${name()}. It is now \${new Date().toISOString()}.\`;\n}\n\n`;
    writeFileSync(
      join(folder, `module${i}.${isPython ? 'py' : 'ts'}`),
      head + Array.from({ length: 39 }, (_, k) => step(k)).join(''),
    );
  }
  return folder;
}
