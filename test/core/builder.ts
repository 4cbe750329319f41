// Builds conversations for tests. A test states only what differs from a healthy agent.
import { Session } from '../../src/core/session';
import { reportOf } from '../../src/core/view/report';

export const START = Date.UTC(2026, 11, 30, 9, 0, 0, 125);
export const MARK = { cache_control: { type: 'ephemeral' } };

/** About 12 tokens a line, and no line like another. */
export function prose(topic, lines) {
  const letters = (n) => n.toString(26).replace(/./g, (digit) => String.fromCharCode(97 + parseInt(digit, 26)));
  return Array.from(
    { length: lines },
    (_, i) => `The ${topic} rule ${letters(i)} says to check each order twice.`,
  ).join('\n');
}

export const RULES = prose('shop', 150);

export const tool = (name, more = {}) => ({
  name,
  description: `Runs ${name} for the shop.`,
  input_schema: { type: 'object', properties: { id: { type: 'string' }, note: { type: 'string' } } },
  ...more,
});

export const TOOLS = [tool('find_order'), tool('refund'), tool('send_mail')];

export const text = (value) => ({ type: 'text', text: value });
export const user = (...parts) => ({
  role: 'user',
  content: parts.map((part) => (typeof part === 'string' ? text(part) : part)),
});
export const assistant = (...parts) => ({ ...user(...parts), role: 'assistant' });

/** The messages of a conversation's `turn`th request, counting from 1. */
export function history(turn, topic = 'parcel') {
  const words = ['first', 'second', 'third', 'fourth', 'fifth', 'sixth', 'seventh', 'eighth'];
  return Array.from({ length: turn }, (_, i) => {
    const name = `${topic} ${words[i] ?? `${i + 1}th`}`;
    return [assistant(`Here is the answer before the ${name} question.`), user(prose(name, 20))];
  })
    .flat()
    .slice(1);
}

export function marked(messages, mark = MARK) {
  const last = messages.at(-1);
  return [
    ...messages.slice(0, -1),
    { ...last, content: [...last.content.slice(0, -1), { ...last.content.at(-1), ...mark }] },
  ];
}

/** An Anthropic request with a breakpoint on the system prompt and on the newest message. */
export function claude({ system = RULES, messages = history(1), mark = MARK, ...rest } = {}) {
  const blocks = typeof system === 'string' ? [{ ...text(system), ...mark }] : system;
  return {
    model: 'claude-sonnet-4-6',
    max_tokens: 500,
    tools: TOOLS,
    system: blocks,
    messages: marked(messages, mark),
    ...rest,
  };
}

/** An OpenAI Responses request. */
export function responses({ messages = history(1), tools = TOOLS, ...rest } = {}) {
  return {
    model: 'gpt-5.6-terra',
    instructions: RULES,
    tools: tools.map(({ name, description, input_schema }) => ({
      type: 'function',
      name,
      description,
      parameters: input_schema,
    })),
    input: messages.map(({ role, content }) => ({ role, content: content.map((part) => part.text).join('\n') })),
    ...rest,
  };
}

/** `count` requests of one conversation. `change(turn)` gives what differs in each. */
export function conversation(count, change = () => ({}), request = claude) {
  return Array.from({ length: count }, (_, i) => request({ messages: history(i + 1), ...change(i + 1) }));
}

export function billed(read, written, plain = 3, more = {}) {
  return {
    usage: {
      input_tokens: plain,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
      output_tokens: 0,
      ...more,
    },
  };
}

/** Each item is a request or a partial exchange. They start 10 s apart, unless `after` gives the seconds. */
export function exchanges(items) {
  let time = START;
  return items.map((item, i) => {
    const { after = 10, ...exchange } = item.request ? item : { request: item };
    return { source: { file: 'log.jsonl', line: i + 1 }, time: (time += after * 1000), ...exchange };
  });
}

export function sessionOf(items, prices = {}) {
  const session = new Session(prices);
  for (const exchange of exchanges(items)) session.add(exchange);
  return session;
}

export function analyse(items, prices = {}) {
  return reportOf(sessionOf(items, prices).turns(), []);
}

export const last = (items) => analyse(items).turns.at(-1);

/** A Chat Completions request. */
export function chat({ system = RULES, messages = history(1), ...rest } = {}) {
  const plain = ({ content, ...message }) => ({
    ...message,
    content: Array.isArray(content) ? content.map((part) => part.text).join('\n') : content,
  });
  return { model: 'gpt-4.1', messages: [{ role: 'system', content: system }, ...messages.map(plain)], ...rest };
}

/** A Chat Completions bill, whose prompt includes what was read. */
export function cached(prompt_tokens, cached_tokens, more = {}) {
  return { usage: { prompt_tokens, completion_tokens: 0, prompt_tokens_details: { cached_tokens }, ...more } };
}

/** Gives each request the rest of its exchange. */
export const sent = (requests, ...rests) => requests.map((request, i) => ({ request, ...rests[i] }));
