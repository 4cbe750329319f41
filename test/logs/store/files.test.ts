import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import {
  deleteCapture,
  discardIfEmpty,
  listCaptures,
  newCapturePath,
  prepareCapture,
} from '../../../src/logs/store/files';
import { CaptureWriter } from '../../../src/logs/store/writer';
import { decode, REQUEST, tempFolder } from '../../capture/harness';

const requests = (file) => decode(readFileSync(file, 'utf8')).map(({ request }) => request);

// Windows has no modes: a file takes its folder's permissions.
test.skipIf(process.platform === 'win32')('only the owner can read a capture or its folder', async () => {
  const file = newCapturePath(join(tempFolder(), 'captures'), 'agent');
  await prepareCapture(file);
  expect([file, dirname(file)].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
});

test('a label cannot lead out of the folder', () => {
  expect(basename(newCapturePath('store', '../../a b'))).toMatch(/^a-b-\d{4}-.*\.capture\.jsonl$/);
});

test('lists, deletes and discards', async () => {
  const folder = tempFolder();
  const [full, empty] = ['full', 'empty'].map((label) => newCapturePath(folder, label));
  new CaptureWriter(full).write({ request: REQUEST });
  await prepareCapture(empty);
  writeFileSync(join(folder, 'notes.txt'), 'mine');
  const listed = await listCaptures(folder);
  expect(listed).toMatchObject([{ file: full, bytes: statSync(full).size }]);

  await Promise.all([full, empty].map(discardIfEmpty));
  expect([full, empty].map(existsSync)).toEqual([true, false]);
  await deleteCapture(listed[0]);
  expect(await listCaptures(folder)).toEqual([]);
});

test.each([
  ['deleted', rmSync, 1],
  ['emptied', truncateSync, 1],
  ['left with half a line', (file) => appendFileSync(file, '{"id":"cu'), 2],
  ['added to by another writer', (file) => new CaptureWriter(file).write({ request: REQUEST }), 3],
])('a writer goes on after its file was %s', (_name, disturb, count) => {
  const file = join(tempFolder(), 'capture');
  const writer = new CaptureWriter(file);
  writer.write({ request: REQUEST });
  disturb(file);
  writer.write({ request: REQUEST });
  expect(requests(file)).toEqual(Array(count).fill(REQUEST));
});

test('a writer recovers from a failed write, and says that a turn is missing', () => {
  const file = join(tempFolder(), 'later', 'capture');
  const writer = new CaptureWriter(file);
  expect(() => writer.write({ request: REQUEST })).toThrow('ENOENT');
  mkdirSync(dirname(file));
  writer.write({ request: REQUEST });
  expect(decode(readFileSync(file, 'utf8'))).toMatchObject([{ isHole: true }, { request: REQUEST }]);
});
