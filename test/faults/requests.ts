// What the tests ask of the requests that a provider got.
import { expect } from 'vitest';

export const CLOCK = /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d+/g;

const isSystem = ({ role }) => role === 'system';
const withoutMarkers = (value) =>
  JSON.parse(JSON.stringify(value, (key, inner) => (key === 'cache_control' ? undefined : inner)));

export function blocksOf({ content }) {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : content;
}

/** The system prompt of Messages, Chat Completions or Responses. A late system message is not part of it. */
export function systemOf({ system, instructions, messages = [] }) {
  const content = system ?? instructions ?? messages.slice(0, 1).find(isSystem)?.content ?? '';
  return blocksOf({ content })
    .map(({ text }) => text)
    .join('\n');
}

/** The messages after the system prompt. */
export function historyOf({ messages, input }) {
  return (messages ?? input).filter((message, index) => index > 0 || !isSystem(message));
}

/** The messages since the model last spoke, as JSON. */
export function newestIn(request) {
  const history = historyOf(request);
  return JSON.stringify(history.slice(history.findLastIndex(({ role }) => role === 'assistant') + 1));
}

/** Whether Claude caches some of the history, and not only the system prompt. */
export function marksHistory(request) {
  return 'cache_control' in request || JSON.stringify(request.messages).includes('"cache_control"');
}

export function expectOneSystemPrompt(requests, edit?) {
  const prompts = new Set(requests.map(systemOf));
  expect(prompts.size, edit).toBe(1);
  expect([...prompts][0], edit).not.toMatch(/^$|<system-reminder/);
}

/** Each request ends with a value that no other request ends with. */
export function expectNewValues(requests, pattern, edit?) {
  const values = requests.map((request) => newestIn(request).match(pattern)?.at(-1));
  expect(values, edit).not.toContain(undefined);
  expect(new Set(values).size, edit).toBe(requests.length);
}

/** Each request repeats all the messages of the one before. */
export function expectOnlyGrowth(requests, edit?) {
  const histories = requests.map((request) =>
    withoutMarkers(historyOf(request).map((message) => ({ role: message.role, content: blocksOf(message) }))),
  );
  for (const [index, earlier] of histories.slice(0, -1).entries()) {
    expect(histories[index + 1].slice(0, earlier.length), edit).toEqual(earlier);
  }
}
