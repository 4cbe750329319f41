import { describe, expect, test } from 'vitest';
import { analyse, cached, chat, claude, history, MARK, prose, RULES, text, tool, user } from '../builder';

const TOPICS = ['boot', 'coat', 'lamp'];
const DOCUMENT = prose('handbook', 300);
const findingsOf = (build) => analyse(TOPICS.map(build)).findings;

describe('text for each user in a shared prompt', () => {
  const NAMES = ['Ada Byron', 'Lin', 'Omar'];

  test.each([claude, chat])('a name near its start is one fault', (request) => {
    const findings = findingsOf((topic, i) =>
      request({ system: `You help ${NAMES[i]} today.\n${RULES}`, messages: history(1, topic) }),
    );
    expect(findings).toMatchObject([
      { cause: 'system-changed', turns: [2, 3], cure: expect.stringContaining('after') },
    ]);
    expect(findings[0].lost).toBeGreaterThan(3000);
  });

  test('a whole profile shows from the third user on', () => {
    const findings = findingsOf((topic) => claude({ system: `# Profile\n${prose(topic, 5)}\n${RULES}` }));
    expect(findings).toMatchObject([{ cause: 'system-changed', turns: [3] }]);
  });

  test('a last block of its own loses nothing', () => {
    const system = (topic) => [RULES, prose(topic, 60)].map((words) => ({ ...text(words), ...MARK }));
    expect(findingsOf((topic) => claude({ system: system(topic), messages: history(1, topic) }))).toEqual([]);
  });

  test('a prompt that was edited between two runs is no fault', () => {
    expect(analyse(['kind', 'brief'].map((word) => claude({ system: `Be ${word}.\n${RULES}` }))).findings).toEqual([]);
  });
});

describe('questions about one document', () => {
  const schema = (topic) => ({ type: 'object', properties: { [topic]: { type: 'string' } } });

  test.each([
    ['in one message', (topic) => [user(`${DOCUMENT}\nWhat of the ${topic}?`)]],
    ['in two messages', (topic) => [user(DOCUMENT), user(`What of the ${topic}?`)]],
  ])('each with its own output schema, %s', (_, messages) => {
    const ask = (topic, name) =>
      chat({ system: 'Extract.', messages: messages(topic), response_format: { json_schema: schema(name) } });
    const findings = findingsOf((topic) => ask(topic, topic));
    expect(findings).toMatchObject([
      { cause: 'params-changed', turns: [2, 3], cure: expect.stringMatching(/one schema/) },
    ]);
    expect(findings[0].lost).toBeGreaterThan(2 * 3000);
    expect(findingsOf((topic) => ask(topic, 'answer'))).toEqual([]);
  });

  test('each with its own forced tool', () => {
    const findings = findingsOf((topic) => ({
      ...claude({ system: DOCUMENT, tools: [tool(topic)], tool_choice: { type: 'tool', name: topic } }),
      messages: [user(`What of the ${topic}?`)],
    }));
    expect(findings).toMatchObject([{ turns: [2, 3], cure: expect.stringMatching(/one schema/) }]);
  });

  test.each([
    ['in one message', (topic) => [user(`What of the ${topic}?\n${DOCUMENT}\nAnswer on the ${topic}.`)]],
    ['in two messages', (topic) => [user(`What of the ${topic}?`), user(DOCUMENT)]],
  ])('each ahead of the document, %s', (_, messages) => {
    const findings = findingsOf((topic) => chat({ system: 'Answer.', messages: messages(topic) }));
    expect(findings).toMatchObject([
      { turns: [2, 3], cure: 'Put the document first, and the question or whatever else differs after it.' },
    ]);
    expect(findings[0].lost).toBeGreaterThan(2 * 3000);
  });

  test('other documents share nothing', () => {
    expect(findingsOf((topic) => chat({ messages: [user(`Sum up.\n${prose(topic, 300)}`)] }))).toEqual([]);
  });
});

test('a conversation that is pasted into one message, behind a changing list, is told to send messages', () => {
  const pasted = (n) =>
    `Files: ${'abcd'.slice(0, n)}\n${Array.from({ length: n }, (_, i) => prose(`chat ${'wxyz'[i]}`, 150)).join('\n')}`;
  const { findings } = analyse([2, 3, 4].map((n) => claude({ messages: [user(pasted(n))] })));
  expect(findings).toMatchObject([{ turns: [2, 3], cure: expect.stringContaining('separate messages') }]);
});

test('a start that is shared inside one block, and that the bill shows as unread', () => {
  const log = [0, 1700, 0].map((read, i) => ({
    request: chat({ system: `${RULES}\n${prose('xyz'[i].repeat(5), 3)}`, messages: [user('Hello.')] }),
    response: cached(1800, read),
  }));
  expect(analyse(log).findings).toMatchObject([{ cause: 'unexplained', turns: [3] }]);
});
