// Each pair differs in the one piece of evidence that a warning or an info needs.
import { describe } from 'vitest';
import { lints } from '../check';

describe('a window', () => {
  const program = (body: string) => `const history = [];
export async function reply(text) {
  history.push({ role: 'user', content: text });
  ${body}
}`;
  const whole = `const answer = await client.chat.completions.create({ model, messages: history });
  history.push(answer.choices[0].message);`;
  const title = 'export const title = (messages) => client.chat.completions.create({ model, messages });';
  lints('history-trimmed', {
    'of a side call beside the conversation': program(
      `await client.chat.completions.create({ model, messages: history.slice(-4) }); // <- hint\n${whole}`,
    ),
    'whose reply is stored': `${title}\n${program(
      `const answer = await client.chat.completions.create({ model, messages: history.slice(-4) }); // <- warning
      history.push(answer.choices[0].message);`,
    )}`,
    'that is sent with tools': `${title}\n${program(
      'await client.chat.completions.create({ model, tools, messages: history.slice(-4) }); // <- warning',
    )}`,
    'of a side call through the wrapper that the conversation uses': `
def send(messages, tools=None):
    return client.chat.completions.create(model=model, messages=messages, tools=tools)
def mood(history):
    return send(history[-4:])  # <- hint
def reply(history):
    return send(history[-40:], tools=TOOLS)  # <- warning
`,
    'that a list passes before or after one of another size': `
      const kept = (turns) => turns.slice(-50); // <- hint
      const shown = (turns) => turns.slice(-8); // <- hint
      export const reply = (turns) => streamText({ model, tools, messages: shown(kept(turns)) });`,
    'that waits for the higher of two limits': program(
      `if (history.length > 40) {
        if (history.length > 10) history.splice(0, history.length - 10);
      }
      ${whole}`,
    ),
    "in a graph's node": `
def title(history):
    return client.responses.create(model=model, input=history)
def node(state):
    messages = state["messages"][-8:]  # <- warning
    return {"messages": [llm.invoke(messages)]}`,
    'for a call that asks for data': program(
      'await client.chat.completions.create({ model, response_format, messages: history.slice(-4) }); // <- hint',
    ),
    'in a tool that asks a model of its own': `
      export const draw = tool({ description: 'Draws.', execute: (_, { messages }) =>
        generateText({ model, tools, messages: messages.slice(-6) }) }); // <- hint`,
    'that a command applies to the stored history': `
class Chat:
    def forget(self, keep):
        self.history = self.history[-keep:]  # <- hint
    def reply(self):
        return client.chat.completions.create(model=model, messages=self.history, tools=TOOLS)`,
    'that each turn applies to the stored history': `
class Chat:
    def forget(self, keep):
        self.history = self.history[-keep:]  # <- warning
    def reply(self, text):
        self.history.append({"role": "user", "content": text})
        self.forget(8)
        return client.chat.completions.create(model=model, messages=self.history, tools=TOOLS)`,
    'not of the positions that get a marker': `
def reply(messages):
    sent = list(messages)
    positions = [index for index, message in enumerate(sent) if message["role"] == "user"]
    for index in positions[-2:]:
        sent[index] = mark(sent[index])
    for index in positions[-3:]:
        sent[index]["content"].append(MARK)
    return client.chat.completions.create(model=model, messages=sent)`,
    'not one that is quoted in a message': `
def send(text):
    return client.chat.completions.create(model=model, messages=[{"role": m["role"], "content": m["content"]} for m in [{"role": "user", "content": text}]])
def title(history):
    return send("".join(history[-5:]))`,
    'not one whose size grows with the history': `
def window_size(history, least):
    return least + len(history) % least
def reply(history):
    return client.chat.completions.create(model=model, messages=history[-window_size(history, 8):])
def other(history, n):
    return client.chat.completions.create(model=model, messages=history[-(n + len(history) % n):])`,
    'not a removal down to such a size': program(
      `const keep = 8 + (history.length % 8);\nwhile (history.length > keep) history.shift();\n${whole}`,
    ),
    'not such a LIMIT': `
def reply(db, chat):
    rows = db.execute("SELECT * FROM turns ORDER BY id DESC LIMIT ? + (SELECT COUNT(*) FROM turns) % ?", (8, 8)).fetchall()
    return client.chat.completions.create(model=model, messages=[dict(row) for row in reversed(rows)])`,
  });
});

describe('a clock', () => {
  const byRole = (role: string, mark: string) => `from datetime import datetime
class Line:
    def __init__(self, kind, words):
        self.kind = kind
        self.words = words
def send(lines, history):
    rules = "".join(line.words for line in lines if line.kind == "system")
    return client.responses.create(model=model, instructions=rules, input=history)
def reply(history):
    return send([Line("${role}", f"Now: {datetime.now()}")], history)${mark}`;
  const question = (rules: string, mark: string) => `
    export const ask = (prompt) => generateText({ model, prompt,
      system: \`Now: \${new Date()} ${rules}\`, // <- ${mark}
    });`;
  const standIn = (call: string, mark: string) => `from datetime import datetime
def reply(history, occasion=None):
    if occasion:
        line = f"Occasion: {occasion}"
    else:
        line = f"Now: {datetime.now()}"  # <- ${mark}
    return client.responses.create(model=model, instructions=line, input=history)
def serve(history):
    return ${call}`;
  const ask = 'export const ask = (input) => client.responses.create({ model, input });';
  lints('dynamic-value', {
    'in the role that a test lets through': byRole('system', '  # <- warning'),
    'not in another role': byRole('user', ''),
    'in a long prompt for one question': question('Be exact. '.repeat(500), 'warning'),
    'in a prompt that is too short to cache': question('Be exact.', 'hint'),
    'under a key that need not mean a prompt': `${ask}
      export const order = () => save({ instructions: \`Deliver by \${new Date()}\` }); // <- hint`,
    'in a notice for the screen': `${ask}
      export const joined = () => show({ role: 'system', content: \`Joined at \${new Date()}\` }); // <- hint`,
    'not in a message that a helper makes for the end of the history': `
      const notice = (content) => ({ role: 'system', content });
      export class Chat {
        reply() {
          this.messages.push(notice(\`Reconnected at \${new Date()}\`));
          return client.chat.completions.create({ model, messages: this.messages });
        }
      }`,
    'not in a text of which only a part is sent': `
      const page = (body) => \`Printed \${Date.now()}\\n---\\n\${body}\`;
      export const reply = (input, body) => client.responses.create({ model, input, instructions: page(body).split('---')[1] });`,
    "not in the request behind a model's reply": `
import time
def reply(history):
    plan = llm.ask(model=model, messages=[{"role": "assistant", "content": f"At {time.time()}"}])
    return client.responses.create(model=model, input=history, instructions=f"Follow this: {plan}")`,
    'beside an id that a caller may have made only once': `
      const reply = (input, device) => client.responses.create({ model, input,
        instructions: \`You run on \${device}. Now: \${Date.now()}\` }); // <- warning
      export const pair = (input) => reply(input, crypto.randomUUID()); // <- hint`,
    'not in the entries of a log that the prompt quotes': `
      export async function research(input) {
        const log = [];
        for (let step = 0; step < 9; step++) {
          await client.responses.create({ model, input, instructions: \`So far: \${log.join()}\` });
          log.push(\`Step \${step} ended at \${Date.now()}\`);
        }
      }`,
    'among the values that a template may or may not ask for': `
from datetime import datetime
def reply(history):
    values = {"city": CITY, "moment": datetime.now()}  # <- hint
    rules = load_rules()
    for key, value in values.items():
        rules = rules.replace("[" + key + "]", str(value))
    return client.responses.create(model=model, input=history, instructions=rules)`,
    'that is measured against a time that may be missing': `
      export const reply = (input, seen) => client.responses.create({ model, input,
        instructions: seen ? \`Away for \${Date.now() - seen} ms\` : 'A new guest' }); // <- hint`,
    'that stands in for what no caller gives': standIn('reply(history)', 'warning'),
    'that stands in for what a caller gives': standIn('reply(history, "Lunch")', 'hint'),
    'not beside a static instruction': `
from datetime import datetime
from google.adk.agents import LlmAgent
moving = LlmAgent(model=model, static_instruction=RULES, instruction=lambda context: f"Now: {datetime.now()}")
only = LlmAgent(model=model, instruction=lambda context: f"Now: {datetime.now()}")  # <- warning`,
  });
});

describe('tools', () => {
  lints('tool-set-changed', {
    'not what a tool returns': `
def tags(query):
    found = list(set(lookup(query)))
    return found if query else []
agent = create_agent(model=model, tools=[tags])`,
    'not a name with a mode in it': `
      export const reply = (messages, modeCounter) => streamText({ model, messages, tools: modeCounter ? METERED : ALL });`,
    'a mode that is read when an agent is made': `
def make(profile):
    tools = READ if profile.mode == "guest" else ALL  # <- hint
    return create_agent(model=model, tools=tools)`,
    'a mode that a method switches': `
class Agent:
    def __init__(self): self.mode = "plan"
    def approve(self): self.mode = "act"
    def reply(self, messages):
        tools = READ if self.mode == "plan" else ALL  # <- warning
        return client.chat.completions.create(model=model, messages=messages, tools=tools)`,
  });
});

describe('a marker', () => {
  lints('no-breakpoint', {
    'is not asked of a model that may be another': `
      const pick = (name) => (name === 'claude' ? anthropic(name) : openai(name));
      export const reply = (messages, name) => streamText({ model: pick(name), messages });`,
    'is asked of a request that streams, and hinted where the messages may be one question': `
      export const whole = (messages) => client.messages.create({ model, messages }); // <- hint
      export const live = (messages) => client.messages.create({ model, messages, stream: true }); // <- info`,
    'nor of a database, or a page that posts to its own server': `
      import Anthropic from '@anthropic-ai/sdk';
      export const ask = (content) => client.messages.create({ model, messages: [{ role: 'user', content }] });
      export const save = (messages) => db.prepare("INSERT INTO chats VALUES ('claude', ?)").run(messages);
      export const post = (messages) => fetch('/api/chat', { body: JSON.stringify({ model: 'claude-sonnet-4-6', messages }) });`,
  });
});

describe('a set', () => {
  const program = (line: string) => `${line}
def reply(history):
    return client.responses.create(model=model, input=history)`;
  lints('lines-reordered', {
    'that is joined into a prompt': program('SYSTEM_PROMPT = "Speak " + ", ".join({"Dutch", "Greek"})  # <- info'),
    'that is only named like prompts': program('KNOWN_SYSTEM_PROMPTS = {"plain", "terse"}  # <- hint'),
  });
});

describe('a summary call', () => {
  lints('unsafe-fork', {
    "to another model than the conversation's": `
def reply(history):
    return client.responses.create(model="gpt-5.5", instructions=RULES, input=history)
def shorten(history):
    return client.responses.create(model="gpt-5-nano", input=history, instructions="Summarize the conversation.")  # <- hint`,
  });
});

describe('search results', () => {
  lints('system-changed', {
    'for one question': `
def ask(question):
    found = store.similarity_search(question)  # <- hint
    return client.responses.create(model=model, instructions=f"Notes: {found}", input=[{"role": "user", "content": question}])`,
    'that do not follow the question': `
def reply(messages):
    found = memory.recall("habits")  # <- hint
    return client.responses.create(model=model, instructions=f"Notes: {found}", input=messages)`,
  });
});
