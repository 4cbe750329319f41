import { appendFileSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { folderWith, linesOf, readerOf, readPaths, readText, requestsOf, skipsOf, write } from './folder';
import { body, call, calls, jsonl, LOGS } from './samples';

const namesOf = ({ exchanges }) => exchanges.map(({ source }) => basename(source.file));

describe('reading', () => {
  test('a folder: its logs in numbered order, and no word of other files', async () => {
    const path = folderWith({
      'turn-10.txt': JSON.stringify(body(2)),
      'turn-2': JSON.stringify(body(1), null, 2),
      'old/turn-1.json': JSON.stringify(body(0)),
      'node_modules/example.json': JSON.stringify(body(0)),
      'meta.json': '{"model":"m","messages_sent":3}',
      'chat.json': '{"messages":[{"type":"user"}]}',
      'notes.md': 'Some {notes}\n'.repeat(2000),
      'logo.png': Buffer.from([0x89, 0x50, 0, 0x7b, 0xff]),
      empty: '',
    });
    const found = await readPaths(path(), path('turn-2'));
    expect([namesOf(found).sort(), found.skipped]).toEqual([['turn-1.json', 'turn-10.txt', 'turn-2'], []]);
    expect(namesOf(await readPaths(path()))).toEqual(['turn-2', 'turn-10.txt', 'turn-1.json']);
  });

  test('a request file in a folder that is cut short is listed', async () => {
    const path = folderWith({ a: JSON.stringify(body(0)), b: JSON.stringify(body(1), null, 2).slice(0, 200) });
    expect((await readPaths(path())).skipped).toEqual([
      { file: path('b'), line: 1, reason: expect.stringMatching(/^cut short/), isHole: true },
    ]);
  });

  test('a named file that is no log is listed', async () => {
    const path = folderWith({ a: jsonl(calls), b: 'Hello\n' });
    expect((await readPaths(path('a'), path('b'))).skipped).toEqual([
      { file: path('b'), line: 1, reason: 'not a supported log', isHole: true },
    ]);
  });

  test.each([
    ['', /the file is empty/],
    ['Hello\n', /No log found.*Claude Code.*Codex.*HAR/],
    ['{"name":"app"}', /line 1: holds no model request/],
    [Buffer.from(jsonl(calls), 'utf16le'), /UTF-16 with no byte order mark/],
    ['{"cacheblame":"capture","version":99}\n{"id":"a"}\n', /newer Cacheblame/],
  ])('what is no log is refused with the cause (%#)', async (content, message) => {
    await expect(readText(content)).rejects.toThrow(message);
  });

  test('a path that does not exist is refused, even beside a log', async () => {
    const path = folderWith({ a: jsonl(calls) });
    await expect(readPaths(path('a'), path('b'))).rejects.toThrow(`${path('b')}: no such file`);
  });

  test('exchanges arrive before the end, and a cancelled read can go on', async () => {
    const log = jsonl(Array.from({ length: 30 }, (_, i) => call(0, `${i}`.repeat(100_000))));
    const { reader, seen } = readerOf([folderWith({ log })('log')]);
    const signal = {
      throwIfAborted() {
        if (seen.delivered > 0) throw new Error('Cancelled');
      },
    };
    await expect(reader.read(signal)).rejects.toThrow('Cancelled');
    expect(seen.progress.at(-1)[1]).toBe(Buffer.byteLength(log));
    expect(seen.delivered).toBeLessThan(30);
    await reader.read();
    expect([seen.delivered, seen.skipped, seen.progress.at(-1)[0]]).toEqual([30, [], seen.progress.at(-1)[1]]);
  });
});

describe('following', () => {
  async function follow(content) {
    const file = folderWith({ log: content })('log');
    const { reader, seen } = readerOf([file], { live: true });
    await reader.read();
    return { file, reader, seen };
  }

  test('an empty file and a half-written line wait, and nothing is read twice', async () => {
    const { file, reader, seen } = await follow('');
    const log = jsonl(calls);
    for (const [part, delivered] of [
      [log.slice(0, 50), 0],
      [log.slice(50, -50), 2],
      ['', 2],
      [log.slice(-50), 3],
    ]) {
      appendFileSync(file, part);
      await reader.read();
      expect(seen.delivered).toBe(delivered);
    }
    expect([linesOf(seen), seen.skipped, seen.forgotten]).toEqual([[1, 2, 3], [], []]);
  });

  const other = (topic, turns) => jsonl(turns.map((turn) => call(turn, topic)));
  test.each([
    ['truncated', (file) => write(file, other('moons', [0])), 1],
    ['rewritten longer', (file) => write(file, other('moons', [0, 1, 2, 3])), 4],
    ['rewritten to the same size', (file) => (write(file, other('moons', [0, 1, 2])), utimesSync(file, 1, 1)), 3],
    ['rotated', (file) => (renameSync(file, `${file}.1`), write(file, other('moons', [0, 1, 2, 3]))), 4],
  ])('a file that was %s is forgotten and read again', async (_, change, count) => {
    const { file, reader, seen } = await follow(jsonl(calls));
    change(file);
    await reader.read();
    expect(seen.forgotten).toEqual([file]);
    expect(requestsOf(seen)).toEqual(Array.from({ length: count }, (_, turn) => body(turn, 'moons')));
  });

  test('an array that is saved anew with one more element', async () => {
    const { file, reader, seen } = await follow(LOGS['indented array']);
    write(file, JSON.stringify([...calls, call(3)], null, 2));
    await reader.read();
    expect([seen.exchanges.length, skipsOf(seen)]).toEqual([4, []]);
  });

  test('watching sees new lines, new files in new folders and deletions, until it is stopped', async () => {
    const path = folderWith({ a: jsonl([call(0)]) });
    const { reader, seen } = readerOf([path()], { live: true });
    await reader.read();
    const onRead = vi.fn();
    const stop = reader.watch(onRead);
    onTestFinished(stop);
    const sees = (names) => vi.waitFor(() => expect(namesOf(seen)).toEqual(names), { timeout: 10_000, interval: 5 });

    write(path('meta.json'), '{}');
    await reader.read();
    expect(onRead).not.toHaveBeenCalled();
    appendFileSync(path('a'), jsonl([call(1)]));
    await sees(['a', 'a']);
    write(path('later/b'), jsonl([call(2)]));
    await sees(['a', 'a', 'b']);
    rmSync(path('a'));
    await sees(['b']);
    await vi.waitFor(() => expect(onRead.mock.calls).toEqual([[], [], []]), 10_000);

    stop();
    write(path('c'), jsonl([call(3)]));
    await new Promise((resolve) => setTimeout(resolve, 100));
    expect(namesOf(seen)).toEqual(['b']);
  });
});
