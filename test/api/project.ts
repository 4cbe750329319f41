import { realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../capture/harness';
import { writeLog } from '../cli/product';
import { conversation, RULES, text } from '../core/builder';

const AGENT = `import Anthropic from '@anthropic-ai/sdk';

const client = new Anthropic();
const history = [];

export async function ask(question: string) {
  history.push({ role: 'user', content: question });
  const system = \`You answer questions about parcels for a small shop.\\nCurrent time: \${new Date().toISOString()}\`;
  return client.messages.create({ model: 'claude-sonnet-4-6', cache_control: { type: 'ephemeral' }, system, messages: history });
}
`;

/** An agent with a clock in line 8, a log of it, and a log of it without the clock. */
export function clockedProject(more = '') {
  const root = realpathSync(tempFolder());
  writeFileSync(join(root, 'agent.ts'), AGENT);
  const logOf = (name, clock) => {
    const system = (n) => `You answer questions about parcels for a small shop.\n${clock(n)}${more}\n${RULES}`;
    const requests = conversation(3, (n) => ({ system: system(n) }));
    const answered = requests.map((request) => ({ request, response: { content: [text('Yes.')] } }));
    return join(root, writeLog(root, answered, name));
  };
  const before = logOf('before.jsonl', (n) => `Current time: 2026-12-30T09:00:0${n}.125Z`);
  return { root, before, after: logOf('after.jsonl', () => '') };
}
