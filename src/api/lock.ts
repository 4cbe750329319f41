import { readFile, writeFile } from 'node:fs/promises';
import type { Json } from '../core/base/json';
import { lockChanges, lockOf, parseLock, type Lock } from '../core/gate/lock';
import type { Turn } from '../core/turns/turn';

export interface LockOutcome {
  breaches: string[];
  notes: string[];
}

/** A changing value makes a new prefix on every turn, and a few of them tell enough. */
const MOST_PREFIXES = 5;

export async function checkLock(file: string, turns: Turn[]): Promise<LockOutcome> {
  const lock = await readLock(file);
  if (!lock) throw new Error(`There is no lock file ${file}. Write it with --update.`);
  const { unlocked, unused } = lockChanges(lock, turns);
  if (!unlocked.length) {
    return { breaches: [], notes: unused ? [`This log never sends ${unused} of the prefixes in ${file}.`] : [] };
  }
  const shown = unlocked.slice(0, MOST_PREFIXES).map(({ message }) => message);
  const rest = unlocked.length > shown.length ? ` So do ${unlocked.length - shown.length} more turns.` : '';
  const last = `${shown.at(-1)}${rest} If that is meant, run with --update and commit ${file}.`;
  return { breaches: [...shown.slice(0, -1), last], notes: [] };
}

export async function updateLock(file: string, turns: Turn[]): Promise<LockOutcome> {
  // Reading it first keeps a mistyped name from overwriting another file.
  await readLock(file);
  const lock = lockOf(turns);
  await writeFile(file, `${JSON.stringify(lock, null, 2)}\n`);
  const { length } = lock.prefixes;
  return { breaches: [], notes: [`Wrote ${length} ${length === 1 ? 'prefix' : 'prefixes'} to ${file}.`] };
}

async function readLock(file: string): Promise<Lock | undefined> {
  try {
    const text = new TextDecoder().decode(await readFile(file));
    return text.trim() ? parseLock(JSON.parse(text) as Json) : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new Error(`Cannot use the lock file ${file}: ${(error as Error).message}`, { cause: error });
  }
}
