import { describe } from 'vitest';
import { lints } from '../check';

const ts = (system: string, before = '') => `${before}
export async function reply(messages) {
  return client.chat.completions.create({ model, messages: [{ role: 'system', content: ${system} }, ...messages] });
}`;
const clock = (expression: string, grade: string) => `
export const reply = (messages) => streamText({ model, messages,
  system: \`It is \${${expression}}.\`, // ${grade && `<- ${grade}`}
});`;
const pyClock = (expression: string, grade: string) => `
import time, uuid, random
from datetime import datetime, date, timezone
def reply(messages):
    return client.responses.create(model=model, input=messages,
        instructions=f"It is {${expression}}.",  # ${grade && `<- ${grade}`}
    )`;

describe('follows a value', () => {
  lints('dynamic-value', {
    'through locals and a helper': ts(
      'build(stamp())',
      `const stamp = () => new Date().toISOString(); // <- warning
       function build(time) { const line = 'Time: ' + time; return ['Be brief.', line].join('\\n'); }`,
    ),
    'through an options object and destructuring': ts(
      'build({ name: "a", at: now() })',
      `function now() { return Date.now(); } // <- warning
       const build = ({ name, at }) => \`\${name} at \${at}\`;`,
    ),
    'through pushes, += and replace': ts(
      'build()',
      `const TEXT = 'Request {{id}}';
       function build() {
         const parts = [];
         parts.push(TEXT.replace('{{id}}', crypto.randomUUID())); // <- warning
         let text = parts.join('');
         text += \`Luck: \${Math.random()}\`; // <- warning
         return text;
       }`,
    ),
    'through imports and a getter': {
      'clock.ts': "import { v4 as id } from 'uuid';\nexport const trace = () => id(); // <- warning",
      'agent.ts': `import { trace } from './clock.js';
        export class Agent {
          get prompt() { return \`Trace \${trace()}\`; }
          send(input) { return client.responses.create({ model, instructions: this.prompt, input }); }
        }`,
    },
    'through a field that each turn refreshes': `
      class Agent {
        refresh() { this.context = { at: new Date() }; } // <- warning
        async send(messages) {
          this.refresh();
          return generateText({ model, messages, system: \`Now: \${this.context.at.toISOString()}\` });
        }
      }`,
    'through a list of section functions': ts(
      "sections.map((section) => section()).join('')",
      `const time = () => \`Now: \${new Date().toUTCString()}\`; // <- warning
       const sections = [() => 'Be brief.', time];`,
    ),
    'into content blocks': `
      export const reply = (messages) => client.messages.create({ model, messages, system: [
        { type: 'text', text: 'Be brief.', cache_control: { type: 'ephemeral' } },
        { type: 'text', text: 'Now: ' + new Date() }, // <- warning
      ] });`,
    'into a tool description': `
      import Anthropic from '@anthropic-ai/sdk';
      export const tools = () => [{
        name: 'remind',
        description: \`It is \${new Date().toISOString()}.\`, // <- warning
        input_schema: { type: 'object' },
      }];`,
    'into a message ahead of the history': `
      export const reply = (history) => generateText({ model, messages: [
        { role: 'user', content: \`Now: \${Date.now()}\` }, // <- warning
        ...history,
      ] });`,
    'into a system message that is overwritten': `
from datetime import datetime
messages = [{"role": "system", "content": ""}]
while True:
    messages[0]["content"] = f"Now: {datetime.now()}"  # <- warning
    client.chat.completions.create(model=model, messages=messages)`,
    'through format, % and a constant in another module': {
      'prompts.py': 'BASE = "Now: {now}"\nOLD = "Id: %s"',
      'agent.py': `
import datetime as dt, uuid
from prompts import BASE, OLD
def reply(messages):
    text = BASE.format(now=dt.datetime.now())  # <- warning
    text += OLD % uuid.uuid4()  # <- warning
    return llm.invoke([SystemMessage(text)] + messages)`,
    },
    'through a dataclass and a builder': `
from dataclasses import dataclass
from time import time
@dataclass
class Facts:
    user: str
    at: float
class Builder:
    def __init__(self): self.sections = []
    def add(self, title, body): self.sections.append((title, body))
    def build(self): return "".join(f"## {title} {body}" for title, body in self.sections)
def reply(messages):
    facts = Facts("a", time())  # <- warning
    builder = Builder()
    builder.add("Time", facts.at)
    return client.responses.create(model=model, instructions=builder.build(), input=messages)
def footer():
    other = Builder()
    other.add("Sent", time())
    return other.build()`,
    'into a template file': {
      'prompts/system.md': 'Be brief.\nNow: {{ moment }}',
      'agent.py': `
from datetime import datetime
def reply(messages):
    text = env.get_template("system.md").render(moment=datetime.now())  # <- warning
    return client.responses.create(model=model, instructions=text, input=messages)`,
    },
    'into a LangChain template that is filled by invoke': `
from datetime import datetime
prompt = ChatPromptTemplate.from_messages([("system", "Now: {now}"), ("human", "{question} at {asked}")])
chain = prompt | llm
def reply(question):
    return chain.invoke({
        "now": datetime.now(),  # <- warning
        "asked": datetime.now(),
        "question": question,
    })`,
    'through keywords that a helper puts in by itself': `
from datetime import datetime
def render(text, **values):
    for key, value in values.items():
        text = text.replace("{" + key + "}", str(value))
    return text
def system_prompt():
    return render(read(), now=datetime.now())  # <- warning`,
    'from a clock that LangChain calls': `
from datetime import datetime
prompt = ChatPromptTemplate.from_messages([("system", "Now: {now}")]).partial(now=datetime.now)  # <- warning`,
    'out of a decorated callback': `
from datetime import datetime
@agent.instructions
def moment():
    return f"Now: {datetime.now()}"  # <- warning`,
    'out of an instructions callback': `
from datetime import datetime
from agents import Agent
def describe(context, agent):
    return f"Now: {datetime.now():%H:%M}"  # <- warning
agent = Agent(name="a", instructions=describe)`,
    'out of a function that only its name marks': `
      export function buildSystemPrompt() {
        return \`Now: \${new Date().toLocaleString()}\`; // <- warning
      }`,
    'out of a text that only reads like a system prompt': `
      export const ask = (input) => client.responses.create({ model, input });
      export function persona() {
        return \`You are a patient tutor for school mathematics. Now: \${new Date()}\`; // <- hint
      }`,
    'from a counter': `
class Agent:
    def step(self, messages):
        self.turn += 1
        return client.responses.create(model=model, input=messages, instructions=f"Turn {self.turn}")  # <- warning`,
  });
});

describe('grades by how often it changes', () => {
  lints('dynamic-value', {
    ...Object.fromEntries(
      [
        ['new Date().toLocaleTimeString()', 'warning'],
        ["new Date().toLocaleDateString('en', { minute: 'numeric' })", 'warning'],
        ["dayjs().format('YYYY-MM-DD HH:mm')", 'warning'],
        ['new Date().getTime()', 'warning'],
        ['new Date().getHours()', 'info'],
        ['new Date().toISOString().slice(0, 10)', 'hint'],
        ["new Date().toISOString().split('T')[0]", 'hint'],
        ["new Date().toLocaleString('en', { month: 'long' })", 'hint'],
        ["new Intl.DateTimeFormat('en').format(new Date())", 'hint'],
        ["format(new Date(), 'MMMM d, yyyy')", 'hint'],
        ['new Date().getTimezoneOffset()', ''],
        ["new Date('2020-01-01').toISOString()", ''],
        ["Date.now() > deadline ? 'late' : 'early'", ''],
      ].map(([expression, grade]) => [expression, clock(expression, grade)]),
    ),
    ...Object.fromEntries(
      [
        ["datetime.now(timezone.utc).isoformat(timespec='seconds')", 'warning'],
        ["time.strftime('%H:%M')", 'warning'],
        ['uuid.uuid4().hex[:10]', 'warning'],
        ['random.choice(TIPS)', 'warning'],
        ['datetime.now():%Y-%m-%d %H', 'info'],
        ["datetime.now().strftime('%B %d')", 'hint'],
        ['datetime.now().astimezone().year', 'hint'],
        ['date.today()', 'hint'],
        ["time.strftime('%Z')", ''],
      ].map(([expression, grade]) => [expression, pyClock(expression, grade)]),
    ),
    'a value fixed at import': ts('SYSTEM', 'const SYSTEM = `Started ${new Date()}`; // <- hint'),
    'a builder that is only called at import': ts(
      'SYSTEM',
      'const buildSystemPrompt = () => `Started ${new Date()}`; // <- hint\nconst SYSTEM = buildSystemPrompt();',
    ),
    'a value fixed in a constructor': `
from datetime import datetime
class Agent:
    def __init__(self):
        self.system = f"Now: {datetime.now()}"  # <- info
    def send(self, messages):
        return client.responses.create(model=model, instructions=self.system, input=messages)`,
    'a field of an object that each request makes': `
      class Agent { systemPrompt = \`Now: \${new Date()}\`; } // <- warning
      export const POST = (request) => new Agent().reply(request);`,
    'a value made once and kept': `
      class Agent {
        send(input) {
          this.text ??= \`Now: \${new Date()}\`; // <- info
          return client.responses.create({ model, instructions: this.text, input });
        }
      }`,
    'a cached function': `
from datetime import datetime
@lru_cache
def system_prompt():
    return f"Now: {datetime.now()}"  # <- hint`,
    'a value made before the chat loop': `
from datetime import datetime
def chat():
    messages = [{"role": "system", "content": f"Now: {datetime.now()}"}]  # <- info
    while True:
        messages.append({"role": "user", "content": input()})
        client.chat.completions.create(model=model, messages=messages)`,
    'an id made only for a new conversation': `
      export function reply(body) {
        const sessionId = body.sessionId ?? crypto.randomUUID(); // <- hint
        return generateText({ model, messages: body.messages, system: \`Session \${sessionId}\` });
      }`,
  });
});

describe('leaves alone', () => {
  lints('dynamic-value', {
    'a clock that is passed in but never shown': ts(
      'build({ name: "a", at: new Date() }, Date.now())',
      'function build(facts, started) { log(started); return `Hello ${facts.name}`; }',
    ),
    'a keyword that the template lacks': `
from datetime import datetime
TEXT = "Hello {name}"
def reply(messages):
    return client.responses.create(model=model, input=messages, instructions=TEXT.format(name="a", now=datetime.now()))`,
    'another call of the same helper': ts(
      "label('Name', 'a')",
      'const label = (key, value) => `${key}: ${value}`;\nexport const audit = () => label("At", new Date());',
    ),
    'a clock in a stored user turn and in a tool result': `
      const history = [];
      const timeReminder = () => \`<system-reminder>Now: \${new Date()}</system-reminder>\`;
      const tools = { time: tool({ description: 'The time', inputSchema, execute: () => new Date() }) };
      export async function reply(text) {
        history.push({ role: 'user', content: [{ type: 'text', text }, { type: 'text', text: timeReminder() }] });
        history.push({ role: 'system', content: \`Now: \${Date.now()}\` });
        return generateText({ model, system: 'Be brief.', tools, messages: history });
      }`,
    'the id and time beside a message': `
      export const greeting = () => ({ id: crypto.randomUUID(), at: Date.now(), role: 'system', content: 'Joined.' });`,
    'instructions that are not for a model':
      'import secrets\nreply = Pairing(instruction=f"Type {secrets.token_hex()}")',
    "a stand-in for a model's reply": ts(
      'await draft()',
      'const draft = async () => (await client.responses.create({ model, input: "Go" })).text ?? `Oops ${Math.random()}`;',
    ),
    'a clock that only bounds a query': ts('await db.query({ before: new Date() })'),
    'the time of a stored record': `
from datetime import datetime
class Agent:
    def remember(self, text):
        self.notes.append({"text": text, "at": datetime.now()})
    def system_prompt(self):
        return "".join(f"{note['at']} {note['text']}" for note in self.notes)`,
    'a clock of the same name that is not one': ts('`Now: ${Date.now()}`', 'const Date = { now: () => 1 };'),
    'a value that is assigned after its use': `
      export function reply(messages) {
        let text = 'Be brief.';
        generateText({ model, messages, system: text });
        text = String(Date.now());
      }`,
    tests: { 'test/agent.test.ts': ts('`${Date.now()}`') },
  });
});

describe('a comment silences', () => {
  lints('dynamic-value', {
    'the line that it ends, and no other': `
      export const buildSystemPrompt = () => [
        Date.now(), // cacheblame-ignore
        Math.random(), // <- warning
      ].join();`,
    'the statement below it': `
from datetime import datetime
def system_prompt():
    # cacheblame-ignore dynamic-value: the model needs the second
    return f"""Be brief.
    Now: {datetime.now()}"""`,
    'only the cause that it names': `
      // cacheblame-ignore tools-reordered
      export const buildSystemPrompt = () => \`\${Date.now()}\`; // <- warning`,
    'nothing from inside a string': `
      export const buildSystemPrompt = () => \`cacheblame-ignore \${Date.now()}\`; // <- warning`,
  });
});

describe('a template that the trace cannot reach', () => {
  const files = (line, mark = '') => ({
    'reminders.py': 'REMINDER_KEY = "k3f9"\n',
    'prompts.yaml': `desk: |\n  You work at a library desk.\n  ${line}\n`,
    'agent.py': `from datetime import datetime
from loader import template
def render(**values):
    return template.format(**values)
def system_prompt():
    now = datetime.now().strftime("%d %H:%M:%S")${mark}
    return render(current_time=now)
`,
  });
  lints('dynamic-value', {
    'shows a clock': files('Time: {current_time}', '  # <- warning'),
    'has had its clock tagged': files('<system-reminder k3f9 time>Time: {current_time}</system-reminder k3f9>'),
  });
});
