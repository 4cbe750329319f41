import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { filesIn, place } from '../trial/programs';
import { startEngine } from './server';

const agentWithClock = (url) => `const RULES = 'Answer questions about the plant nursery, briefly. '.repeat(30);
const history = [];

async function chat(question) {
  const system = \`Current time: \${new Date().toISOString()}\\n\${RULES}\`;
  history.push({ role: 'user', content: question });
  const response = await fetch('${url}/v1/chat/completions', {
    method: 'POST',
    body: JSON.stringify({ model: 'nursery', messages: [{ role: 'system', content: system }, ...history] }),
  });
  const reply = await response.json();
  history.push(reply.choices[0].message);
  console.log(JSON.stringify(reply.timings));
}

for (const question of ['Where are the ferns?', 'Were they watered?', 'When do they ship?']) await chat(question);
`;

function timingsIn({ stdout }) {
  return stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

test('after a fix of its clock, an agent on a recurrent model reads all that the engine had cached', async () => {
  const engine = await startEngine({ isRecurrent: true });
  onTestFinished(engine.stop);
  const agent = place({ 'agent.mjs': agentWithClock(engine.url) });
  const capture = (log) => agent.cacheblame(['run', '--out', log, '--', 'node', 'agent.mjs']);

  const before = timingsIn(await capture(agent.log));
  expect(before.map(({ cache_n }) => cache_n)).toEqual([0, 0, 0]);
  const { stdout } = await agent.cacheblame(['report', agent.log, '--source', '.']);
  expect(stdout).toMatch(/tokens and .* s of waiting, on turns 2–3\.\s+Code: agent\.mjs:5/);

  const { code, findings } = await agent.json('fix');
  expect({ code, findings }).toMatchObject({ code: 0, findings: [{ cause: 'dynamic-value', status: 'fixed' }] });
  expect(filesIn(agent.project)['agent.mjs']).toContain('<system-reminder>');

  const fixedLog = join(agent.root, 'fixed.jsonl');
  const after = timingsIn(await capture(fixedLog));
  const fullHits = after.slice(0, -1).map(({ cache_n, prompt_n, predicted_n }) => cache_n + prompt_n + predicted_n - 1);
  expect(after.slice(1).map(({ cache_n }) => cache_n)).toEqual(fullHits);
  const report = JSON.parse((await agent.cacheblame(['report', fixedLog, '--json'])).stdout);
  expect(report.findings).toEqual([]);
  expect(report.turns.slice(1).map(({ tokens }) => tokens.predictedRead)).toEqual(fullHits);
}, 120_000);
