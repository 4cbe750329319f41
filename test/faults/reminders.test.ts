// A reminder must reach the model on time, in a request that the provider takes and can cache.
import { expect, test } from 'vitest';
import { copyOf, node, python } from './program';
import { callTool, say } from './provider';
import {
  blocksOf,
  CLOCK,
  expectNewValues,
  expectOneSystemPrompt,
  expectOnlyGrowth,
  marksHistory,
  newestIn,
  systemOf,
} from './requests';

const isToolStep = (request) => newestIn(request).includes('"tool_result"');
const repliesIn = ({ messages }) => messages.filter(({ role }) => role === 'assistant').length;
const thinking = (id) => ({ type: 'thinking', thinking: '', signature: `signature_${id}` });

/** The requests after each edit that is offered, and last after the one that `fix` keeps. */
async function afterEachEdit(program) {
  await program.capture();
  const results = [];
  for (const { id, apply } of await program.offers()) {
    apply();
    results.push([id, await program.run()]);
  }
  program.restore();
  await program.fix();
  return [...results, ['the kept edit', await program.run()]];
}

test('trailing-without-marker gets a reminder and a marker together', async () => {
  const program = await copyOf('trailing-without-marker', node('agent.mjs'));
  await program.capture();
  await program.fix();

  const fixedLog = `${program.log}.fixed.jsonl`;
  const requests = await program.capture(fixedLog);
  expect(requests.map(marksHistory)).toEqual([true, true, true, true]);
  expectOneSystemPrompt(requests);
  expectNewValues(requests, CLOCK);
  const comparison = await program.cacheblame('compare', program.log, fixedLog);
  expect(comparison.code, comparison.stdout).toBe(0);
});

test('request-left-unwrapped has the clock moved for both backends, or the edit names the one left', async () => {
  const program = await copyOf('request-left-unwrapped', python('main.py', 'agents/py'));
  // Separate requests lose nothing to a clock that ends the prompt, so more rules follow it here.
  const rules = ' + "\\n" + "Name the platform. " * 400';
  program.original['agent.py'] = program.original['agent.py'].replace('now()}"', `now()}"${rules}`);
  program.original['raw.py'] = program.original['main.py'].replaceAll('Sdk', 'Raw');
  program.restore();
  await program.capture();

  const rawStart = program.original['backends.py'].split('\n').findIndex((line) => line.startsWith('class Raw'));
  const startsOf = (requests) => new Set(requests.map((request) => systemOf(request).split('platform. ', 400).join()));
  for (const { id, note, apply } of await program.offers()) {
    apply();
    const requests = await program.run(['raw.py']);
    for (const request of requests) expect(JSON.stringify(request), id).toMatch(CLOCK);
    const isLeft = startsOf(requests).size > 1 || systemOf(requests[0]).includes('<system-reminder');
    if (isLeft) expect(Number(/backends\.py:(\d+)/.exec(note)?.[1]), `${id}: ${note}`).toBeGreaterThan(rawStart);
  }

  program.restore();
  await program.fix();
  for (const file of ['main.py', 'raw.py']) {
    const requests = await program.run([file]);
    expect(requests, file).toHaveLength(3);
    expect(startsOf(requests).size, file).toBe(1);
    for (const request of requests) expect(JSON.stringify(request), file).toMatch(CLOCK);
  }
});

test('value-beside-clock sends each balance on time, and a late one fails the proof', async () => {
  const claude = (request, id) =>
    newestIn(request).includes('cash') && !isToolStep(request) ? callTool('get_cash', id) : say();
  const program = await copyOf('value-beside-clock', python('agent.py'), { claude });
  // The whole line may move, or only its values.
  const balance = /(?<=[ >])\d+(?= euros|<\/system-reminder>)/g;
  const balancesIn = (requests) =>
    requests.map(({ messages }) => Number(JSON.stringify(messages).match(balance)?.at(-1)));
  await program.capture();
  await program.fix();

  const requests = await program.run();
  expect(balancesIn(requests)).toEqual([250, 150, 150, 50, 50]);
  expectOneSystemPrompt(requests);

  // The line joins the user's question, so a tool's step still has the balance from before the payment.
  const source = program.original['agent.py'];
  const [line] = /Balance as of .*? euros/.exec(source);
  const reminder = `question + f"\\n\\n<system-reminder>${line}</system-reminder>"}`;
  program.restore();
  program.write({ 'agent.py': source.replace(`${line}\\n`, '').replace('question}', reminder) });
  expect(balancesIn(await program.run())).toEqual([250, 250, 150, 150, 50]);
  expect(await program.json('verify', program.log, '--yes')).toMatchObject({ code: 1, state: 'loses-text' });
});

test('pydantic-messages gets the clock in a reminder, or keeps it where an edit has nowhere to put it', async () => {
  const program = await copyOf('pydantic-messages', python('agent.py', 'agents/py'));
  const results = await afterEachEdit(program);

  for (const [edit, requests] of results) {
    const clocks = requests.map((request) => (systemOf(request) + newestIn(request)).match(CLOCK)?.[0]);
    expect(new Set(clocks.filter(Boolean)).size, edit).toBe(3);
  }
  const [, kept] = results.at(-1);
  expectOneSystemPrompt(kept);
  expectNewValues(kept, CLOCK);
});

test('marker-lost-on-tool-step keeps a marker on every step', async () => {
  const claude = (request, id) => (isToolStep(request) ? say() : callTool('search_docs', id));
  const program = await copyOf('marker-lost-on-tool-step', node('agent.ts'), { claude });
  const results = await afterEachEdit(program);

  for (const [edit, requests] of results) {
    expect(requests.map(marksHistory), edit).toEqual([true, true, true, true]);
    expectOneSystemPrompt(requests, edit);
    for (const request of requests) expect(JSON.stringify(request.messages), edit).toMatch(CLOCK);
  }
  // Without this marker, the second conversation could not read the prompt that it now shares with the first.
  const [, kept] = results.at(-1);
  for (const { system } of kept) expect(system.at(-1)).toHaveProperty('cache_control');
});

test('result-takes-no-text gets no text among its search results', async () => {
  const claude = (request, id) => (repliesIn(request) < 2 ? callTool('search_docs', id) : say());
  const program = await copyOf('result-takes-no-text', node('agent.ts'), { claude });

  for (const [edit, requests] of await afterEachEdit(program)) {
    const results = requests
      .flatMap(({ messages }) => messages.flatMap(blocksOf))
      .filter(({ type }) => type === 'tool_result');
    const types = results.map((result) => blocksOf(result).map(({ type }) => type));
    expect(types, edit).toEqual([['search_result'], ['search_result'], ['search_result']]);
    expectOneSystemPrompt(requests, edit);
    expectNewValues(requests, /[\da-f-]{36}/g, edit);
  }
});

test('bound-thinking never drops a reminder', async () => {
  const claude = (_, id) => ({ ...say(), content: [thinking(id), ...say().content] });
  const program = await copyOf('bound-thinking', node('agent.ts'), { claude });

  for (const [edit, requests] of await afterEachEdit(program)) {
    expect(requests, edit).toHaveLength(2);
    expectOnlyGrowth(requests, edit);
    expectOneSystemPrompt(requests, edit);
    expectNewValues(requests, CLOCK, edit);
  }
});

test('paused-turn adds nothing to a message that was sent already', async () => {
  const search = (id) => ({ type: 'server_tool_use', id: `srvtoolu_${id}`, name: 'web_search', input: {} });
  const claude = (request, id) =>
    repliesIn(request) < 2 ? { content: [thinking(id), search(id)], stop_reason: 'pause_turn' } : say();
  const program = await copyOf('paused-turn', node('agent.ts'), { claude });

  for (const [edit, requests] of await afterEachEdit(program)) {
    const lastRoles = requests.map(({ messages }) => messages.at(-1).role);
    expect(lastRoles, edit).toEqual(['user', 'assistant', 'assistant']);
    expectOnlyGrowth(requests, edit);
    expectOneSystemPrompt(requests, edit);
    expect(newestIn(requests[0]), edit).toMatch(CLOCK);
  }
});
