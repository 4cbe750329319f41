import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { wholeRequest } from '../../src/core/model/exchange';
import { LogReader } from '../../src/logs/reader';
import { readSession } from '../../src/logs/session';

/** A folder with these files, for the length of one test. Returns a function that gives a path in it. */
export function folderWith(files = {}) {
  const root = mkdtempSync(join(tmpdir(), 'cacheblame-logs-'));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const path = (name = '') => join(root, name);
  for (const [name, content] of Object.entries(files)) write(path(name), content);
  return path;
}

export function write(file, content) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

/** A reader, with what a consumer that keeps to the contract would hold. */
export function readerOf(paths, options?) {
  const found = new Map();
  const seen = {
    skipped: [],
    forgotten: [],
    progress: [],
    delivered: 0,
    get exchanges() {
      return [...found.values()];
    },
  };
  const sink = {
    exchange(exchange) {
      const whole = exchange.history ? { ...exchange, request: wholeRequest(exchange), history: undefined } : exchange;
      found.set(exchange.id ?? exchange, whole);
      seen.delivered++;
    },
    skipped: (skipped) => seen.skipped.push(skipped),
    progress: (done, total) => seen.progress.push([done, total]),
    forget(file) {
      seen.forgotten.push(file);
      seen.skipped = seen.skipped.filter((skipped) => skipped.file !== file);
      for (const [key, { source }] of found) if (source.file === file) found.delete(key);
    },
  };
  return { reader: new LogReader(paths, sink, options), seen };
}

export async function readPaths(...paths) {
  const { reader, seen } = readerOf(paths);
  await reader.read();
  return seen;
}

export function readText(content) {
  return readPaths(folderWith({ log: content })('log'));
}

/** Each turn of some files, as its parent, its billed prompt and read, and its cause. */
export async function turnsOf(files) {
  const session = await readSession([folderWith(files)()], {});
  if (session.skipped.length > 0) throw new Error(session.skipped[0].reason);
  return session
    .turns()
    .map(({ parent, call, faults }) => [parent?.n, call.usage?.prompt, call.usage?.read, faults[0]?.cause]);
}

export const linesOf = ({ exchanges }) => exchanges.map(({ source }) => source.line);
export const requestsOf = ({ exchanges }) => exchanges.map(({ request }) => request);
export const skipsOf = ({ skipped }) => skipped.map(({ line, reason }) => `${line}: ${reason}`);
