import { describe } from 'vitest';
import { lints } from '../check';

describe('a cache key', () => {
  lints('cache-key-changed', {
    'that is random':
      'export const reply = (input) => client.responses.create({ model, input, prompt_cache_key: crypto.randomUUID() }); // <- warning',
    'from the clock':
      'import time\ndef prepare(body):\n    body["prompt_cache_key"] = f"chat-{time.time()}"  # <- warning',
    'from the whole history': `
def key_of(messages):
    return hashlib.sha256(json.dumps(messages).encode()).hexdigest()
def reply(messages):
    return client.responses.create(model=model, input=messages, prompt_cache_key=key_of(messages))  # <- warning`,
    'that is random when none is given':
      'export const options = (key) => ({ promptCacheKey: key ?? crypto.randomUUID() }); // <- hint',
    'not from the first message': `
def reply(messages):
    return client.responses.create(model=model, input=messages, prompt_cache_key=digest(json.dumps(messages[0])))`,
    'not one for each conversation': `
      export class Chat {
        key = crypto.randomUUID();
        reply(input) { return client.responses.create({ model, input, prompt_cache_key: this.key }); }
      }`,
  });
});

describe('a conversation with Claude', () => {
  lints('no-breakpoint', {
    'with no marker': `
history = []
while True:
    history.append({"role": "user", "content": input()})  # cache_control would go here
    client.messages.create(model=model, messages=history)  # <- info`,
    'through the AI SDK':
      "export const reply = (messages) => streamText({ model: anthropic('claude'), messages }); // <- info",
    'through LangChain':
      'llm = ChatAnthropic(model=model)\ndef reply(history):\n    history.append(llm.invoke(history))  # <- info',
    'through a piped chain': `
      const chain = prompt.pipe(new ChatAnthropic({ model }).bindTools(tools));
      export const reply = (history) => chain.stream({ topic, history }); // <- info`,
    'through a chain with a new turn of its own': `
chain = prompt | ChatAnthropic(model=model).bind_tools(tools)
def reply(text, past):
    return chain.invoke({"input": text, "chat_history": past})  # <- hint`,
    'not a chain whose template is marked': {
      'prompt.ts':
        "export const prompt = ChatPromptTemplate.fromMessages([['system', [{ text, cache_control: { type: 'ephemeral' } }]]]);",
      'agent.ts':
        "import { prompt } from './prompt';\nexport const reply = (history) => prompt.pipe(new ChatAnthropic()).invoke({ history });",
    },
    'not a chain to another provider':
      'export const reply = (history) => prompt.pipe(new ChatOpenAI()).invoke({ history });',
    'with arguments built beforehand': `
def reply(messages):
    options = {"model": model, "tools": TOOLS}
    options["messages"] = messages
    return client.messages.create(**options)  # <- info`,
    'not with a marker from another file': {
      'mark.ts':
        "export const mark = (list) => list.map((each) => ({ ...each, cache_control: { type: 'ephemeral' } }));",
      'agent.ts':
        "import { mark } from './mark';\nexport const reply = (all) => client.messages.create({ model, messages: mark(all) });",
    },
    'not with a marker that a helper sets in place': {
      'mark.py': 'def mark(messages):\n    messages[-1]["cache_control"] = {"type": "ephemeral"}',
      'agent.py':
        'from mark import mark\ndef reply(messages):\n    mark(messages)\n    return client.messages.create(model=model, messages=messages)',
    },
    'not with arguments that cannot be seen':
      'def reply(messages, **rest):\n    return client.messages.create(model=model, messages=messages, **rest)',
    'not a single question':
      "export const ask = (content) => client.messages.create({ model, messages: [{ role: 'user', content }] });",
    'not a text message': 'export const text = (body) => twilio.messages.create({ to, body });',
  });
});
