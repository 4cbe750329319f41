import { expect, test } from 'vitest';
import { offered, programRunner } from './harness/edited';

const { sent } = programRunner('script');
const ID = 'once-per-conversation';
const ask = (history) => `${history}.push({ role: 'user', content });
    const system = \`Time: \${«new Date().toISOString()»}\`;
    const reply = await new Anthropic().messages.create({ model: 'claude', max_tokens: 9, system, messages: ${history} });
    ${history}.push({ role: 'assistant', content: reply.content });`;
const IMPORT = "import Anthropic from '@anthropic-ai/sdk';\n";

test('each object that owns a history has its own time', async () => {
  const main = `${IMPORT}class Chat {
  history = [];
  async ask(content) {
    ${ask('this.history')}
  }
}
for (const _ of [1, 2]) {
  const chat = new Chat();
  for (const content of ['one', 'two']) await chat.ask(content);
}
`;
  const { fixes, after } = await offered({ 'main.ts': main }, 'dynamic-value');
  expect(fixes.at(-1)).toMatchObject({ id: ID, loss: { kind: 'updates' } });
  const minutes = (await sent(after(ID))).map(({ system }) => /09:(\d\d)/.exec(system)[1]);
  expect(minutes).toEqual(['15', '15', '17', '17']);
});

test('a program with one history reads the clock as it starts', async () => {
  const main = `${IMPORT}const history = [];\nfor (const content of ['one', 'two']) {\n    ${ask('history')}\n}\n`;
  const [first, second] = await sent((await offered({ 'main.ts': main }, 'dynamic-value')).after(ID));
  expect(second.system).toBe(first.system);
});

test('in Python, the constructor reads it', async () => {
  const source = `from datetime import datetime
class Chat:
    def __init__(self):
        self.messages = []
    def system(self):
        return f"Time: {«datetime.now()»:%H:%M}"
`;
  const edited = (await offered({ 'a.py': source }, 'dynamic-value')).after(ID)['a.py'];
  expect(edited).toContain('self.messages = []\n        self.started_at = datetime.now()\n');
  expect(edited).toContain('{self.started_at:%H:%M}');
});

test('a server, whose conversations share the code, is not offered it', async () => {
  const main = `${IMPORT}export async function route(id, content) {\n    const history = chats.get(id);\n    ${ask('history')}\n}\n`;
  expect((await offered({ 'main.ts': main }, 'dynamic-value')).ids).not.toContain(ID);
});
