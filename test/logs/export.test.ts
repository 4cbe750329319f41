import { PassThrough } from 'node:stream';
import { Command } from 'commander';
import { expect, onTestFinished, test, vi } from 'vitest';
import { registerExport } from '../../src/cli/export';
import { folderWith, readText } from './folder';
import { body, call, jsonl, LOGS, Transcript, text } from './samples';

async function exported(log) {
  let printed = '';
  const terminal = new PassThrough({ encoding: 'utf8' }).on('data', (chunk) => (printed += chunk));
  const stdout = vi.spyOn(process, 'stdout', 'get').mockReturnValue(terminal);
  const program = new Command();
  registerExport(program);
  await program
    .parseAsync(['export', folderWith({ log })('log')], { from: 'user' })
    .finally(() => stdout.mockRestore());
  return printed;
}

const compacted = new Transcript()
  .user('1')
  .reply('a', text(''))
  .row({ type: 'system', subtype: 'compact_boundary' })
  .reply('b', text(''));

test.each([...Object.entries(LOGS), ['a compaction', jsonl(compacted.rows)]])(
  'the export of %s reads back the same',
  async (_, log) => {
    const placeless = ({ exchanges }) => exchanges.map((exchange) => ({ ...exchange, source: null, record: null }));
    expect(placeless(await readText(await exported(log)))).toEqual(placeless(await readText(log)));
  },
);

test('is in order of request start, and a line with no time stays behind the one before it', async () => {
  const lines = (await exported(jsonl([call(2), { request: body(3) }, call(0), call(1)]))).trim().split('\n');
  expect(lines.map((line) => JSON.parse(line).request)).toEqual([0, 1, 2, 3].map((turn) => body(turn)));
});

test('holds no credential and no terminal control, and lists what it skipped apart', async () => {
  const stderr = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => stderr.mockRestore());
  const request = { ...body(0, '\u001b[2J\u009b\u202e'), mcp_servers: [{ authorization_token: 'secret' }] };
  const printed = await exported(
    `${jsonl([{ url: 'https://h/v1/messages?key=secret', headers: { authorization: 'secret' }, request }])}oops`,
  );
  expect(printed.trim()).not.toMatch(/secret|\p{Cc}|\u202e/u);
  expect(JSON.parse(printed).request.messages).toEqual(request.messages);
  expect(stderr.mock.calls).toEqual([[expect.stringMatching(/log:2: not valid JSON$/)]]);
});
