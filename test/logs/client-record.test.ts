import { describe, expect, test } from 'vitest';
import { render } from '../../src/core/diff/render';
import { gapLabel } from '../../src/core/model/block';
import { replyOf, shownOf } from '../../src/core/turns/shown';
import { reportOf } from '../../src/core/view/report';
import { sightingsOf } from '../../src/core/view/search';
import { readSession } from '../../src/logs/session';
import { folderWith } from './folder';
import { iso, jsonl, START, text, Transcript } from './samples';

async function turnsIn(rows, options = {}) {
  return (await readSession([folderWith({ log: jsonl(rows) })()], {}, undefined, options)).turns();
}

/** Each block as its role, its kind and the last line of its text. */
function outline(blocks) {
  return blocks.map(({ content }) => {
    const words = content.name ?? content.value.content?.[0].text ?? render(content);
    return `${content.role} ${content.kind}: ${words}`;
  });
}
const recorded = (turn) => outline(shownOf(turn).prompt.messages.slice());
const titlesOf = (turns) => reportOf(turns, []).conversations.map(({ title }) => title);
const bill = (read, written) => ({
  usage: { input_tokens: 0, cache_read_input_tokens: read, cache_creation_input_tokens: written, output_tokens: 9 },
});
const call = (id) => ({ type: 'tool_use', id, name: 'Read', input: {} });
const result = (id, content) => [{ type: 'tool_result', tool_use_id: id, content }];

describe('Claude Code', () => {
  test('has the results of parallel calls, though each branches off its own call', async () => {
    const log = new Transcript().user('Tide?').reply('a', call('1')).reply('a', call('2'));
    log.last = 'row1';
    log.user(result('1', 'high'));
    log.last = 'row2';
    log.user(result('2', 'low')).reply('b', text('Both'));
    expect(recorded((await turnsIn(log.rows))[1])).toEqual([
      'user text: Tide?',
      'assistant call: Read',
      'assistant call: Read',
      'user result: high',
      'user result: low',
    ]);
  });

  test('drops what was rewound, and has what the client attached or the user queued', async () => {
    const log = new Transcript().user('Tide?').reply('a', text('High')).user('A slip');
    log.last = 'row1';
    log.user('And wind?');
    log.row({ type: 'attachment', attachment: { type: 'date' }, rendered: [{ content: 'It is Monday' }] });
    log.row({ type: 'attachment', attachment: { type: 'hook_success', content: 'never sent' } });
    log.row({ type: 'attachment', attachment: { type: 'queued_command', prompt: 'In knots' } });
    log.reply('b', text('Calm'));
    expect(recorded((await turnsIn(log.rows))[1]).slice(2)).toEqual([
      'user text: And wind?',
      'system text: It is Monday',
      'user text: In knots',
    ]);
  });

  test('starts again from the summary and what the compaction kept', async () => {
    const log = new Transcript().user('Tide?').reply('a', text('High')).user('Wind?').reply('b', text('Calm'));
    const compactMetadata = { preservedSegment: { headUuid: 'row3' } };
    log.row({
      type: 'system',
      subtype: 'compact_boundary',
      parentUuid: null,
      logicalParentUuid: 'row3',
      compactMetadata,
    });
    log.row({ type: 'user', isCompactSummary: true, message: { content: 'So far' } });
    log.user('Go on').reply('c', text('Yes'));
    expect(recorded((await turnsIn(log.rows))[2])).toEqual([
      'user compaction: So far',
      'assistant text: Calm',
      'user text: Go on',
    ]);
  });

  test.each([
    [
      'a local command',
      ['<command-name>/model</command-name>', '<local-command-stdout>Set</local-command-stdout>', 'Tide?'],
      'Tide?',
    ],
    ['an open file', [[text('<ide_opened_file>a.ts</ide_opened_file>'), text('Tide?')]], 'Tide?'],
    [
      'a command for the model',
      ['<command-message>x</command-message>\n<command-name>/review</command-name>\n<command-args>12</command-args>'],
      '/review 12',
    ],
    ['a summary, and only later words', ['This session is being continued from a previous one'], 'And wind?'],
  ])('is titled by what the user typed after %s', async (_, contents, title) => {
    const log = new Transcript();
    for (const content of contents) log.user(content);
    log.reply('a', text('High')).user('And wind?').reply('b', text('Calm'));
    expect(titlesOf(await turnsIn(log.rows))).toEqual([title]);
  });

  const billed = new Transcript()
    .user('Tide?')
    .reply('a', call('1'), bill(0, 20_000))
    .user(result('1', 'high '.repeat(900)))
    .reply('b', text('High'), bill(20_000, 1000))
    .user('And wind?')
    .reply('c', text('Calm'), bill(0, 29_000))
    .user('Thanks')
    .reply('d', text('Bye'), bill(27_000, 1500)).rows;

  test('sizes add up to the bill, and what no message explains goes to the unseen block', async () => {
    const shown = (await turnsIn(billed)).map(shownOf);
    expect(shown.map(({ sizes }) => Math.round(sizes.upTo(sizes.length - 1)))).toEqual([
      20_000, 21_000, 29_000, 28_500,
    ]);
    expect(shown.map(({ prompt }) => prompt.system.map(({ content }) => content.kind))).toEqual(Array(4).fill(['gap']));
    const unseen = shown.map(({ sizes }) => Math.round(sizes.upTo(0) / 100) * 100);
    expect(unseen).toEqual([20_000, 20_000, 28_000, 28_000]);
  });

  test('that begins within a conversation does not count the earlier messages as its system prompt', async () => {
    const log = new Transcript();
    log.last = 'a row of another file';
    log.user('Tide?').reply('a', text('High'), bill(90_000, 10));
    log.user('Wind?').reply('b', text('Calm'), bill(90_010, 10));
    log.row({ type: 'system', subtype: 'compact_boundary', parentUuid: null, logicalParentUuid: log.last });
    log.row({ type: 'user', isCompactSummary: true, message: { content: 'So far' } });
    log.reply('c', text('Yes'), bill(20_000, 10));
    const unseenIn = ({ prompt, sizes }) => [gapLabel(prompt.system[0]), Math.round(sizes.upTo(0) / 100) * 100];
    expect((await turnsIn(log.rows)).map(shownOf).map(unseenIn)).toEqual([
      ['Tools, system prompt and earlier messages', 90_000],
      ['Tools, system prompt and earlier messages', 90_000],
      ['Tools and system prompt', 20_000],
    ]);
    expect(unseenIn(shownOf((await turnsIn(billed))[0]))).toEqual(['Tools and system prompt', 20_000]);
  });

  test('search finds what the user typed, once', async () => {
    const sightings = sightingsOf('and WIND', await turnsIn(billed));
    expect(sightings.map(({ turn, event }) => [turn.n, event])).toEqual([[3, 'appears']]);
  });

  test('the record changes nothing in the report', async () => {
    const turns = await turnsIn(billed);
    turns.forEach(shownOf);
    const placeless = (all) => reportOf(all, []).turns.map((turn) => ({ ...turn, source: null }));
    expect(placeless(turns)).toEqual(placeless(await turnsIn(billed, { skipsRecords: true })));
    expect(turns.map(({ mismatch }) => mismatch)).toEqual([null, null, null, null]);
  });
});

test.each([
  ['by id', (rows) => rows.map((row, i) => ({ ...row, id: `${i}` })), { firstKeptEntryId: '2' }],
  ['by index', (rows) => rows, { firstKeptEntryIndex: 2 }],
])("pi's record has calls, results and what a compaction kept %s", async (_, numbered, kept) => {
  const said = (message, i) => ({ type: 'message', message: { timestamp: START + i, ...message } });
  const reply = (part, i) => said({ role: 'assistant', model: 'm', content: [part], usage: { input: 50 * i } }, i);
  const turns = await turnsIn(
    numbered([
      { type: 'session', id: 's', cwd: '/' },
      said({ role: 'user', content: 'Tide?' }, 1),
      reply({ type: 'toolCall', id: '1', name: 'read', arguments: {} }, 2),
      said({ role: 'toolResult', toolCallId: '1', content: [text('high')] }, 3),
      { type: 'compaction', summary: 'So far', ...kept },
      reply(text('High'), 4),
    ]),
  );
  expect(turns.map(recorded)).toEqual([
    ['user text: Tide?'],
    ['user compaction: So far', 'assistant call: read', 'user result: high'],
  ]);
  expect(outline(replyOf(turns[1]))).toEqual(['assistant text: High']);
});

test("Gemini CLI's record has each message once, as it was completed", async () => {
  const reply = (id, more) => ({ id, type: 'gemini', timestamp: iso(1), model: 'm', tokens: { input: 90 }, ...more });
  const answer = [{ functionResponse: { response: { output: 'high' } } }];
  const turns = await turnsIn([
    { sessionId: 's', projectHash: 'p' },
    { id: 'context', type: 'user', content: [{ text: '<session_context>Linux</session_context>' }] },
    { id: 'asked', type: 'user', content: [{ text: 'Tide?' }] },
    reply('a'),
    reply('a', { toolCalls: [{ id: '1', name: 'read', args: {}, result: answer }] }),
    { id: 'echo', type: 'user', content: answer },
    { id: 'slip', type: 'user', content: 'A slip' },
    { $rewindTo: 'slip' },
    reply('b', { content: 'High' }),
  ]);
  expect(recorded(turns[1]).slice(1)).toEqual(['user text: Tide?', 'assistant call: read', 'user result: high']);
  expect(recorded(turns[1])[0]).toMatch(/^system text/);
  expect(titlesOf(turns)).toEqual(['Tide?']);
});

test("OpenCode's export and Cline's session have their records", async () => {
  const info = (n, more) => ({ id: `msg_${n}`, time: { created: START + n }, ...more });
  const reply = (n, part) => ({ info: info(n, { role: 'assistant', tokens: { input: 50 * n } }), parts: [part] });
  const openCode = {
    info: { id: 'ses_a' },
    messages: [
      { info: info(0, { role: 'user' }), parts: [text('Tide?')] },
      reply(1, { type: 'tool', callID: '1', tool: 'Read', state: { input: {}, output: 'high' } }),
      reply(2, text('High')),
    ],
  };
  const cline = {
    version: 1,
    sessionId: 's',
    updated_at: 1,
    messages: [
      { role: 'user', content: 'Tide?' },
      { role: 'assistant', content: [call('1')], metrics: { inputTokens: 50 } },
      { role: 'user', content: result('1', 'high') },
      { role: 'assistant', content: [text('High')], metrics: { inputTokens: 100 } },
    ],
  };
  for (const log of [openCode, cline]) {
    const [, turn] = await turnsIn([log]);
    expect(recorded(turn)).toEqual(['user text: Tide?', 'assistant call: Read', 'user result: high']);
    expect(outline(replyOf(turn))).toEqual(['assistant text: High']);
  }
});
