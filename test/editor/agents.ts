// Small agents with a clock in the system prompt, on the line that `CLOCK_LINE` names.
const START = `import Anthropic from '@anthropic-ai/sdk';

const client = new Anthropic();
const rules = 'Be kind to the customer, and answer briefly. '.repeat(300);
const history = [];

async function answer(question) {
  history.push({ role: 'user', content: question });
  const reply = await client.messages.create({
    model: 'claude-sonnet-4-6',
    max_tokens: 200,
    cache_control: { type: 'ephemeral' },
    system: \`You work for a bicycle shop.\\nCurrent time: \${new Date().toISOString()}\\n\${rules}\`,
    messages: history,
  });
  history.push({ role: 'assistant', content: reply.content });
  return reply.content[0].text;
}
`;

export const CLOCK_LINE = 13;
export const QUESTIONS = ['Are you open today?', 'Do you mend wheels?', 'What does that cost?'];

export const KEYBOARD_AGENT = `${START}
const { createInterface } = await import('node:readline');
const lines = createInterface({ input: process.stdin, output: process.stdout, prompt: 'you> ' });
lines.prompt();
for await (const line of lines) {
  console.log(await answer(line));
  lines.prompt();
}
`;

export const SERVER_AGENT = `${START}
const { createServer } = await import('node:http');
const { json } = await import('node:stream/consumers');
const server = createServer(async (request, response) => {
  const { message } = await json(request);
  response.end(JSON.stringify({ text: await answer(message) }));
});
server.listen(0, '127.0.0.1', () => console.log(\`port \${server.address().port}.\`));
`;

/** It looks its questions up in the history, so an edit that adds text to the stored message breaks it. */
export const FUSSY_AGENT = `${START}
for (const question of ${JSON.stringify(QUESTIONS)}) {
  console.log(await answer(question));
  if (!history.some(({ content }) => content === question)) throw new Error('The question is not in the history.');
}
`;

export const PASSWORD = 'plum-kettle-41';

/** It holds the password backwards, so that a trial cannot find it in the code. */
export const LOCKED_SERVER_AGENT = SERVER_AGENT.replace(
  'const { message } = await json(request);',
  `const { message, password } = await json(request);
  if ([...password].reverse().join('') !== '${[...PASSWORD].reverse().join('')}') return response.writeHead(401).end();`,
);
