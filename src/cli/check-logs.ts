import { readFile, writeFile } from 'node:fs/promises';
import { relative, resolve, sep } from 'node:path';
import type { Source } from '../core/exchange';
import { dollars, list, percent, plural } from '../core/format';
import { annotation, withoutCommands } from '../core/gate/annotation';
import { gate, type Gate, type Offence } from '../core/gate/gate';
import { lockChanges, lockOf, parseLock, type Lock } from '../core/gate/lock';
import type { Json } from '../core/json';
import type { Turn } from '../core/turn';
import { BASES } from '../core/view/labels';
import type { CheckOptions } from './check';
import { describeMismatch } from './print-report';
import { openSession } from './session';
import { paint, printable, printSkipped } from './terminal';

/** A changing value makes a new prefix on every turn, and a few of them tell enough. */
const MOST_PREFIXES = 5;

/** Prints what fails, and says whether the logs pass. */
export async function checkLogs(logs: string[], options: CheckOptions): Promise<boolean> {
  const { allow: allowed = [], minHitRate, maxWaste, lock, update, source } = options;
  const session = await openSession(logs, options.prices);
  const turns = session.turns();
  printSkipped(session.skipped);
  const holes = session.skipped
    .filter(({ isHole }) => isHole)
    .map(({ file, reason }) => `${file} lacks turns: ${reason}.`);
  if (update && holes.length) throw new Error(`The lock is left as it is. ${holes[0]}`);
  const result = gate(turns, { allowed, minHitRate, maxWasteUsd: maxWaste });
  const places = source === undefined ? [] : await placesOf(result.offences, source);
  const unlocked = lock === undefined ? [] : await (update ? updateLock : checkLock)(lock, turns);
  const breaches = [...holes, ...result.breaches, ...unlocked];

  result.offences.forEach((offence, i) => printOffence(offence, places[i]));
  for (const breach of breaches) {
    print(`✕ ${breach}`);
    if (source !== undefined) console.log(annotation('Cacheblame', printable(breach)));
  }
  for (const { finding, why } of result.excused) print(`· ${finding.title} (${finding.cause}): ${why}.`);
  const passed = !result.offences.length && !breaches.length;
  printVerdict(result, passed);
  return passed;
}

/** Each offence's lines, as paths from where GitHub wants them: the root of the checkout. */
async function placesOf(offences: Offence[], folder: string): Promise<Source[][]> {
  const { locate } = await import('./locate');
  const root = process.env.GITHUB_WORKSPACE ?? '.';
  const located = await locate(
    offences.map(({ finding }) => finding),
    folder,
  );
  return located.map(({ locations }) =>
    locations.map(({ file, line }) => ({ file: relative(root, resolve(folder, file)).replaceAll(sep, '/'), line })),
  );
}

async function checkLock(file: string, turns: Turn[]): Promise<string[]> {
  const lock = await readLock(file);
  if (!lock) throw new Error(`There is no lock file ${file}. Write it with --update.`);
  const { unlocked, unused } = lockChanges(lock, turns);
  if (unused && !unlocked.length) print(`· This log never sends ${unused} of the prefixes in ${file}.`);
  if (!unlocked.length) return [];
  const shown = unlocked.slice(0, MOST_PREFIXES).map(({ message }) => message);
  const rest = unlocked.length > shown.length ? ` So do ${unlocked.length - shown.length} more turns.` : '';
  return [...shown.slice(0, -1), `${shown.at(-1)}${rest} If that is meant, run with --update and commit ${file}.`];
}

async function updateLock(file: string, turns: Turn[]): Promise<string[]> {
  // Reading it first keeps a mistyped name from overwriting another file.
  await readLock(file);
  const lock = lockOf(turns);
  await writeFile(file, `${JSON.stringify(lock, null, 2)}\n`);
  print(`· Wrote ${lock.prefixes.length} ${lock.prefixes.length === 1 ? 'prefix' : 'prefixes'} to ${file}.`);
  return [];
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

function printOffence({ finding, turn, mismatch }: Offence, places: Source[] | undefined): void {
  const { title, cause, message, cure, turns, fixed, client } = finding;
  const first = mismatch ? [`First mismatch, in turn ${turn}: ${describeMismatch(mismatch)}`] : [];
  const lines = places?.slice(0, 3).map(({ file, line }) => `${file}:${line}`);
  print(`✕ ${title} (${cause}), ${turns.length > 1 ? 'turns' : 'turn'} ${list(turns.map(String), 6)}`);
  const code = lines && (lines.length || !client) ? [`Code: ${lines.join(', ') || 'not found'}`] : [];
  // Each line opens with words of ours, because a runner takes one that opens with :: for a command.
  const details = [`What: ${message}`, ...first, ...code];
  const next = fixed
    ? `Note: the run from turn ${fixed.since} no longer shows it. Check a log of that run alone.`
    : `Cure: ${cure}`;
  for (const line of [...details, next]) print(`    ${line}`);
  if (places) console.log(annotation(printable(title), [message, ...first, cure].map(printable).join('\n'), places[0]));
}

function printVerdict({ totals, hasComparison }: Gate, passed: boolean): void {
  if (!hasComparison) print('· No turn continues another, so this log cannot show whether a history is reused.');
  const waste =
    totals.wastedUsd === null ? `${plural(totals.lost, 'token')} lost` : `${dollars(totals.wastedUsd)} wasted`;
  const figures = `${plural(totals.turns, 'turn')}, ${percent(totals.hitRate)} cached, ${waste}`;
  const verdict = passed ? paint('green', 'Passed') : paint('red', 'Failed');
  console.log(`${verdict}: ${figures}. Figures are ${BASES[totals.basis]}.`);
}

function print(line: string): void {
  console.log(withoutCommands(printable(line)));
}
