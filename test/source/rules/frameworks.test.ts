import { describe } from 'vitest';
import { lints } from '../check';

describe("a framework's window", () => {
  lints('history-trimmed', {
    trim_messages: `from langchain_core.messages import trim_messages
def answer(state):
    kept = trim_messages(state["messages"], max_tokens=2000, token_counter=len)  # <- warning
    return model.invoke([SystemMessage("Be kind."), *kept])`,
    lastMessages: `import { Agent } from '@mastra/core/agent';
import { Memory } from '@mastra/memory';
const memory = new Memory({
  options: { lastMessages: 6 }, // <- warning
});
export const agent = new Agent({ name: 'a', model: 'openai/gpt-5.2', instructions: 'Be kind.', memory });`,
    'lastMessages that is off': `import { Agent } from '@mastra/core/agent';
import { Memory } from '@mastra/memory';
const memory = new Memory({ options: { lastMessages: false } });
export const agent = new Agent({ name: 'a', model: 'openai/gpt-5.2', instructions: 'Be kind.', memory });`,
    'a LIMIT on the newest rows': `def answer(db, chat):
    rows = db.execute("SELECT role, content FROM turns WHERE chat = ? ORDER BY id DESC LIMIT 20", (chat,)).fetchall()  # <- warning
    history = [{"role": role, "content": content} for role, content in reversed(rows)]
    return client.chat.completions.create(model="gpt-5.2", messages=history)`,
  });
});

describe("a framework's prompt hook", () => {
  lints('dynamic-value', {
    dynamicSystemPromptMiddleware: `import { createAgent, dynamicSystemPromptMiddleware } from 'langchain';
const prompt = dynamicSystemPromptMiddleware(() => \`Be kind. Time: \${Date.now()}\`); // <- warning
export const agent = createAgent({ model: 'openai:gpt-5.2', middleware: [prompt] });`,
    "Pydantic AI's instructions": `from datetime import datetime
from pydantic_ai import Agent
agent = Agent("openai:gpt-5.2")
@agent.instructions
def clock():
    return f"Time: {datetime.now()}"  # <- warning`,
  });
});

describe('an agent on Claude', () => {
  const agent = (middleware) => `import * as langchain from 'langchain';
import { createAgent } from 'langchain';
export const agent = createAgent({ model: 'anthropic:claude-sonnet-4-6', middleware: [${middleware}] });`;
  lints('no-breakpoint', {
    'with no marker': `${agent('')} // <- info`,
    'with the caching middleware': agent('langchain.anthropicPromptCachingMiddleware()'),
  });
});

describe('a reminder at the end of one request', () => {
  const request = (messages, marker) => `const history = [];
export async function ask(text) {
  history.push({ role: 'user', content: text });
  const reminder = \`<system-reminder>Time: \${Date.now()}</system-reminder>\`;
  const messages = ${messages}
  const reply = await client.messages.create({ model: 'claude-sonnet-4-6', messages${marker} });
  history.push({ role: 'assistant', content: reply.content });
}`;
  const marked = "{ role: 'user', content: [{ type: 'text', text, cache_control: { type: 'ephemeral' } }] }";
  lints('reminder-dropped', {
    'before the breakpoint': request(
      "[...history, { role: 'user', content: reminder }]; // <- warning",
      ", cache_control: { type: 'ephemeral' }",
    ),
    'after it': request(`[...history.slice(0, -1), ${marked}, { role: 'user', content: reminder }];`, ''),
  });
});
