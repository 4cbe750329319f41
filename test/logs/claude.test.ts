import { appendFileSync, rmSync, utimesSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { folderWith, readerOf, readPaths, readText, requestsOf, write } from './folder';
import { body, iso, jsonl, SHAPE, START, text, Transcript, transcript } from './samples';

const MARKER = { type: 'ephemeral' };
const ALL = ['tools', 'system', 'messages'];
const user = (content) => ({ role: 'user', content });
const read = async ({ rows }) => (await readText(jsonl(rows))).exchanges;
const linksOf = (exchanges) =>
  exchanges.map(({ id, follows, compacted }) => `${follows ?? ''}${compacted ? '~' : '>'}${id}`);

describe('a transcript with request rows', () => {
  test('gives whole requests, with their markers and replies', async () => {
    const [first, second] = await read({ rows: transcript });
    expect(first).toEqual({
      source: { file: expect.any(String), line: 3 },
      id: 'first',
      time: START + 2000,
      durationMs: 2000,
      url: '/v1/messages',
      headers: { 'x-claude-code-session-id': 'main', 'anthropic-beta': 'one, two' },
      request: { model: 'claude-opus-4-6', ...SHAPE, messages: [user([{ ...text('Hello'), cache_control: MARKER }])] },
      status: 200,
      response: expect.objectContaining({ id: 'msg_1', content: [text('Hi'), text('there')] }),
    });
    expect(second.request.messages).toEqual([
      user('Hello'),
      { role: 'assistant', content: [text('Hi'), text('there')] },
      user('Bye'),
    ]);
  });

  test('joins parallel tool calls whose results came while the reply streamed', async () => {
    const use = (id, input = {}) => ({ type: 'tool_use', id, input });
    const result = (id) => ({ type: 'tool_result', tool_use_id: id });
    const asWritten = { command: 'cd . && ls' };
    const stored = user([text('A reminder'), text('Go')]);
    const tail = [{ role: 'assistant', content: [use('a'), use('b', asWritten)] }, user([result('a'), result('b')])];
    const cacheControl = [{ path: ['system', 0], value: MARKER }];
    const log = new Transcript().user('Go').shape(SHAPE).blob(stored).request('1', [stored], { cacheControl });
    log.reply('m', use('a'), { row: { requestRef: '1' } }).user([result('a')]);
    log
      .reply('m', use('b', { command: 'ls' }), { row: { requestRef: '1', wireToolInputs: { b: asWritten } } })
      .user([result('b')]);
    const [first, second] = await read(log.request('2', tail, { base: '1', keep: 1, cacheControl }));
    expect(second.request.messages).toEqual([stored, ...tail]);
    expect(second.request.messages[0]).toBe(first.request.messages[0]);
    expect(second.request.system).toBe(first.request.system);
    expect(second.request.system).toEqual([{ ...text('Rules'), cache_control: MARKER }]);
  });

  test('says what it cannot rebuild', async () => {
    const log = new Transcript()
      .user('Hi')
      .request('1', [user('Hi')])
      .reply('m', text('Yes'), { row: { requestRef: '1' } });
    const [first, second] = await read(log.shape(SHAPE).request('2', [user('In no row')], { base: '1', keep: 1 }));
    expect(first.missing).toEqual(['tools', 'system']);
    expect([second.missing, second.follows, second.request.messages]).toEqual([['messages'], '1', undefined]);
  });

  test('tells failed attempts from one that the user interrupted', async () => {
    const log = new Transcript().user('Hi').shape(SHAPE).request('overloaded', []);
    log
      .row({ type: 'system', subtype: 'api_error', error: { status: 529 } })
      .request('tried again', [])
      .request('refused', []);
    log.reply('x', text('API Error'), { model: '<synthetic>', row: { isApiErrorMessage: true, apiErrorStatus: 400 } });
    const exchanges = await read(log.user('Again').request('interrupted', []).user('Stop').request('waiting', []));
    expect(exchanges.map(({ status, response }) => status ?? (response?.error ? 'failed' : 'unknown'))).toEqual([
      529,
      'failed',
      400,
      'unknown',
      'unknown',
    ]);
  });
});

describe('an older transcript', () => {
  test("gives the model, the last row's usage and the provider's reason, and invents no request", async () => {
    const diagnostics = { cache_miss_reason: { type: 'tools_changed' } };
    const log = new Transcript().user('Hi').reply('a', text('One'), { diagnostics });
    log.reply('a', text('Two'), { usage: { output_tokens: 40 }, diagnostics: null });
    const found = await readText(jsonl([{ type: 'mode' }, ...log.rows, log.rows[1]]));
    expect(found.exchanges).toMatchObject([
      {
        time: START,
        missing: ALL,
        response: { usage: { output_tokens: 40 }, diagnostics, content: [text('One'), text('Two')] },
      },
    ]);
    expect([requestsOf(found), found.skipped]).toEqual([[{ model: 'claude-opus-4-6' }], []]);
  });

  test('links turns through a rewind, a lost row and a compaction', async () => {
    const log = new Transcript().user('1').reply('a', text('')).user('2').reply('b', text(''));
    log.last = 'row1';
    log.user('2 again').reply('c', text(''));
    log.last = 'never written';
    log.user('3').reply('d', text(''));
    log.row({ type: 'system', subtype: 'compact_boundary', parentUuid: null, logicalParentUuid: log.last });
    log.user('Summary').reply('e', text('')).user('4').reply('f', text(''));
    expect(linksOf(await read(log))).toEqual(['>a', 'a>b', 'a>c', 'c>d', 'd~e', 'e>f']);
  });

  test('with no turn is still a log', async () => {
    expect(await read(new Transcript().user('Hi'))).toEqual([]);
  });
});

describe('subagents and forks', () => {
  const main = () => new Transcript().user('Hi').reply('main', text(''));
  const agent = (agentId) => new Transcript({ sessionId: 'main', agentId, isSidechain: true }, agentId);
  const helper = agent('helper').user('Look').reply('helped', text('Found')).rows;

  test.each(['main.jsonl', 'renamed copy.txt'])('naming %s reads its subagents, also later ones', async (name) => {
    const path = folderWith({ [name]: jsonl(main().rows), 'other.jsonl': jsonl(transcript) });
    const { reader, seen } = readerOf([path(name)], { live: true });
    await reader.read();
    const summariser = agent('compact');
    summariser.last = 'row1';
    write(path('main/subagents/agent-compact.jsonl'), jsonl(summariser.user('Sum up').reply('summary', text('')).rows));
    write(path('main/subagents/agent-compact.meta.json'), '{"agentType":"x"}');
    await reader.read();
    expect([linksOf(seen.exchanges), seen.skipped]).toEqual([['>main', 'main>summary'], []]);
    expect(seen.exchanges[1].headers).toEqual({
      'x-claude-code-session-id': 'main',
      'x-claude-code-agent-id': 'compact',
    });
  });

  test('a subagent file beside the transcript is found by its id', async () => {
    const log = main().row({ type: 'user', toolUseResult: { agentId: 'helper' } });
    const path = folderWith({ 'main.jsonl': jsonl(log.rows), 'agent-helper.jsonl': jsonl(helper) });
    expect(linksOf((await readPaths(path('main.jsonl'))).exchanges)).toEqual(['>main', '>helped']);
  });

  test('an id in a log cannot lead out of its folder', async () => {
    const log = new Transcript({ sessionId: '../private' }).user('Hi').reply('main', text(''));
    const path = folderWith({ 'logs/main.jsonl': jsonl(log.rows), 'private/subagents/a.jsonl': jsonl(helper) });
    expect(linksOf((await readPaths(path('logs/main.jsonl'))).exchanges)).toEqual(['>main']);
  });

  test("a subagent's echo counts only while its own file is gone", async () => {
    const own = 'main/subagents/agent-helper.jsonl';
    const path = folderWith({ 'main.jsonl': jsonl(main().rows), [own]: jsonl(helper) });
    const { reader, seen } = readerOf([path('main.jsonl')], { live: true });
    const files = async () => (await reader.read(), seen.exchanges.map(({ source }) => basename(source.file)));
    await reader.read();
    const { type, message } = helper[1];
    appendFileSync(
      path('main.jsonl'),
      jsonl([{ type: 'progress', data: { agentId: 'helper', message: { type, message } } }]),
    );
    expect(await files()).toEqual(['main.jsonl', 'agent-helper.jsonl']);
    rmSync(path(own));
    expect(await files()).toEqual(['main.jsonl', 'main.jsonl']);
  });

  test.each(['a', 'z'])("a fork's copy (%s) of a turn does not replace the whole request", async (name) => {
    const copy = transcript.filter(({ type }) => !type.startsWith('api-request'));
    const { exchanges } = await readPaths(folderWith({ [name]: jsonl(copy), original: jsonl(transcript) })());
    expect(exchanges.map(({ missing }) => missing)).toEqual([undefined, undefined, ALL]);
  });
});

describe('a raw body dump', () => {
  const name = (n) => `${`${9 - n}`.repeat(36)}.request.json`;
  const metadata = { user_id: JSON.stringify({ session_id: 'main' }) };
  const request = (turn) => JSON.stringify({ ...body(turn), metadata, betas: ['one'] });
  const row = (n) => ({ timestamp: iso(n * 10 + 5), request_file: name(n), response_file: `req_${n}.response.json` });
  const files = {
    [name(0)]: request(0),
    [name(1)]: request(1),
    [name(2)]: request(2),
    'req_0.response.json': JSON.stringify({ type: 'message', id: 'msg_0' }),
    'req_1.response.json': '',
    'index.jsonl': jsonl([row(0), row(2)]),
  };
  const inOrder = ({ exchanges }) => exchanges.sort((a, b) => a.time - b.time);

  test.each(['', 'index.jsonl'])(
    'is joined, with a request that the index lacks in its place (named: "%s")',
    async (named) => {
      const found = await readPaths(folderWith(files)(named));
      const exchanges = inOrder(found);
      expect(exchanges.map(({ request }) => request)).toEqual([0, 1, 2].map((turn) => ({ ...body(turn), metadata })));
      expect(exchanges[0]).toMatchObject({
        response: { id: 'msg_0' },
        headers: { 'x-claude-code-session-id': 'main', 'anthropic-beta': 'one' },
      });
      expect([exchanges[1].status, found.skipped]).toEqual([undefined, []]);
    },
  );

  test("takes the start from a request file's time, where that is the original", async () => {
    const path = folderWith(files);
    for (const n of [0, 1, 2]) utimesSync(path(name(n)), START / 1000 + n * 10, START / 1000 + n * 10);
    expect(inOrder(await readPaths(path())).map(({ time }) => time - START)).toEqual([0, 10_000, 20_000]);
  });

  test('a request that was sent again has failed', async () => {
    const { exchanges } = await readPaths(folderWith({ ...files, [name(3)]: request(2) })());
    expect(exchanges.filter(({ response }) => response?.error).map(({ source }) => basename(source.file))).toEqual([
      name(3),
    ]);
  });
});
