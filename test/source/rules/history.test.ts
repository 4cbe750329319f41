import { describe } from 'vitest';
import { lints } from '../check';

const ts = (body: string, messages = 'history') => `let history = [];
export async function reply(text) {
  ${body}
  const response = await client.chat.completions.create({ model, messages: ${messages} });
  history.push(response.choices[0].message);
}`;
const py = (body: string, messages = 'self.history') => `from datetime import datetime
class Agent:
  def reply(self, text):
    ${body}
    response = client.chat.completions.create(model=model, messages=${messages})
    self.history.append(response.choices[0].message)`;
const turn = "history.push({ role: 'user', content: text });";
const pyTurn = 'self.history.append({"role": "user", "content": text})';

describe('a window', () => {
  lints('history-trimmed', {
    'once, and not again for its last guard': `
def reply(history, size):
    kept = history[-size:]  # <- warning
    if len(kept) > size:
        kept = kept[-size:]
    return client.chat.completions.create(model=model, messages=kept)`,
    'by a slice': ts('const recent = history.slice(-20); // <- warning', '[system, ...recent]'),
    'from a computed start': ts(
      'const start = Math.max(0, history.length - KEEP);\nconst recent = history.slice(start); // <- warning',
      'recent.map(({ role, content }) => ({ role, content }))',
    ),
    'by shifting': ts('while (history.length > 20) history.shift(); // <- warning'),
    'by splicing': ts('if (history.length > MAX) history.splice(0, history.length - MAX); // <- warning'),
    'stored back at its own limit': py(
      'if len(self.history) > MAX:\n      self.history = self.history[-MAX:]  # <- warning',
    ),
    'by deleting': py('del self.history[:-10]  # <- warning'),
    'by a bounded deque': py('self.history = deque(maxlen=10)  # <- warning', 'list(self.history)'),
    'by a library':
      'def step(state):\n    messages = trim_messages(state["messages"], max_tokens=99)  # <- warning\n    return llm.invoke(messages)',
    'by a token budget': py(
      `kept = []
    for message in reversed(self.history):  # <- info
      if count(kept) > BUDGET_LIMIT:
        break
      kept.insert(0, message)`,
      'kept',
    ),
    'in another file, for each user': {
      'store.py': 'class Store:\n  def recent(self, user):\n    return self.chats[user][-8:]  # <- warning',
      'agent.py':
        'from store import Store\nstore = Store()\ndef reply(user):\n  return client.responses.create(model=model, input=store.recent(user))',
    },
    'not a cut in large steps': ts('if (history.length > 100) history = history.slice(-40);'),
    'not a start that moves in large steps': ts(
      'const recent = history.slice(Math.floor(history.length / 50) * 50);',
      'recent',
    ),
    'not the last message alone': ts('const last = history.slice(-1);', 'last'),
    'not the tail of one text': py('self.history.append({"role": "user", "content": text[-2000:]})'),
    'not a slice for display': ts('show(history.slice(-5));'),
  });
});

describe('pruning', () => {
  lints('history-rewritten', {
    'counted from the end': ts(
      "const sent = pruneMessages({ messages: history, toolCalls: 'before-last-message' }); // <- info",
      'sent',
    ),
    'not of everything': ts("const sent = pruneMessages({ messages: history, reasoning: 'all' });", 'sent'),
  });
});

describe('a reminder, to a provider that is not known', () => {
  lints('reminder-dropped', {
    'after a spread': ts(
      `${turn}\nconst note = { role: 'user', content: '<system-reminder>Be brief</system-reminder>' }; // <- hint`,
      '[...history, note]',
    ),
    'as a last system message': py(
      `${pyTurn}\n    note = {"role": "system", "content": f"Now: {datetime.now()}"}  # <- hint`,
      'self.history + [note]',
    ),
    'pushed on a copy': ts(
      `${turn}\nconst sent = [...history];\nsent.push({ role: 'user', content: REMINDER }); // <- hint`,
      'sent',
    ),
    'written into a copy of the last turn': py(
      `${pyTurn}\n    sent = copy.deepcopy(self.history)\n    sent[-1]["content"] += f" Now: {datetime.now()}"  # <- hint`,
      'sent',
    ),
    'mapped onto the last turn': ts(
      `${turn}
      const sent = history.map((message, index) =>
        index === history.length - 1 ? { ...message, content: message.content + reminder() } : message); // <- hint`,
      'sent',
    ),
    'sent with a turn that is stored bare': ts(
      `const sent = [...history, { role: 'user', content: \`Open files: \${files()} \${text}\` }]; // <- hint\n${turn}`,
      'sent',
    ),
    'not one that is stored': ts("history.push({ role: 'user', content: text + reminder() });", '[system, ...history]'),
    'not one that is stored afterwards': ts(
      "const next = { role: 'user', content: text + reminder() };\nconst sent = [...history, next];\nhistory.push(next);",
      'sent',
    ),
    'not a new list that becomes the history': ts(
      "history = [...history, { role: 'user', content: text + reminder() }];",
    ),
    'not a list that the caller gets back': `
def reply(history, text):
    messages = history + [{"role": "user", "content": text + reminder()}]
    response = client.chat.completions.create(model=model, messages=messages)
    return messages + [response.choices[0].message]`,
    'not a list that comes back as the next history': `
      async function reply(history, text) {
        const messages = [...history, { role: 'user', content: text + reminder() }];
        const { response } = await generateText({ model, messages });
        return [...messages, ...response.messages];
      }
      let history = [];
      for (const text of texts) history = await reply(history, text);`,
    'not text that the caller stores': `
def reply(history, content):
    return client.chat.completions.create(model=model, messages=[*history, {"role": "user", "content": content}])
def turn(text):
    content = text + reminder()
    reply(store.load(), content)
    store.append("user", content)`,
    'not a plain turn': ts(`const sent = [...history, { role: 'user', content: text }];\n${turn}`, 'sent'),
  });
});

describe('a summary call', () => {
  const main =
    'export const reply = (messages) => client.responses.create({ model, instructions, tools, input: messages });';
  const ask = "{ role: 'user', content: 'Summarize the conversation so far.' }";
  lints('unsafe-fork', {
    'with its own system prompt': `
def reply(history):
    return client.chat.completions.create(model=model, messages=history)
def shorten(history):
    return client.chat.completions.create(model=model, messages=[
        {"role": "system", "content": "Summarize the conversation below."},  # <- warning
        *history,
    ])`,
    'without the tools': `${main}
      export const compact = (history) => client.responses.create({ model, instructions, input: [...history, ${ask}] }); // <- warning`,
    'with the history as text': `
      export const compact = (history) => generateText({ model, prompt: \`Summarize this chat: \${JSON.stringify(history)}\` }); // <- hint`,
    'not with the same prefix': `${main}
      export const compact = (history) => client.responses.create({ model, instructions, tools, input: [...history, ${ask}] });`,
    'not a title': `${main}
      export const title = (history) => client.responses.create({ model, instructions: 'Write a title.', input: history[0].content });`,
    'not a summary of a document':
      "export const summarize = (page) => generateText({ model, system: 'Summarize the page.', prompt: page });",
    'not an agent whose job is to summarise': `
      const SYSTEM = 'You help lawyers. Summarize contracts, and keep the conversation formal.';
      const history = [];
      export async function reply(text) {
        ${turn}
        await client.responses.create({ model, instructions: SYSTEM, input: history });
      }`,
  });
});
