import { styleText } from 'node:util';
import type { Skipped } from '../core/model/exchange';

type Style = Parameters<typeof styleText>[0];

// Control characters start terminal escapes, and the direction overrides reorder what a reader sees.
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

// A CI runner obeys `::name::` at the start of a line, and `##[name]` or `##vso[name]` anywhere in one.
const COMMAND = /:(?=:)(?<=^\s*:)|\[(?<=##(?:vso)?\[)/gi;

// JSON escapes the first control characters itself, and none of its lines starts with a colon.
const UNSAFE_IN_JSON = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

const TURNS_AT_ONCE = 100;
const MOST_SKIPPED = 20;

/** Makes untrusted text safe to print on one line. */
export function printable(text: string): string {
  return withoutCommands(text.replace(UNSAFE, escape));
}

/** For a line that is joined from printable pieces, which together may spell a command. */
export function withoutCommands(line: string): string {
  return line.replace(COMMAND, escape);
}

export function printLine(line: string): void {
  console.log(printable(line));
}

/** Prints JSON with the same characters escaped, which leaves its value as it is. */
export function printJson(value: unknown): void {
  for (const lines of jsonPieces(value)) {
    const safe = lines.replace(UNSAFE_IN_JSON, escape);
    console.log(safe.includes('##') ? withoutCommands(safe) : safe);
  }
}

/**
 * The indented JSON in stretches of whole lines. A long list of turns would otherwise be in memory four times over. It has
 * one line for each turn, which halves its size.
 */
function* jsonPieces(value: unknown): Generator<string, void> {
  const { turns } = value as { turns?: unknown };
  if (!Array.isArray(turns) || turns.length <= TURNS_AT_ONCE) {
    yield JSON.stringify(value, null, 2);
    return;
  }
  const [head, tail] = JSON.stringify({ ...(value as object), turns: [] }, null, 2).split('\n  "turns": []');
  yield `${head}\n  "turns": [`;
  for (let start = 0; start < turns.length; start += TURNS_AT_ONCE) {
    const end = start + TURNS_AT_ONCE;
    const lines = turns.slice(start, end).map((turn) => `    ${JSON.stringify(turn)}`);
    yield lines.join(',\n') + (end < turns.length ? ',' : '');
  }
  yield `  ]${tail}`;
}

export function printSkipped(skipped: Skipped[]): void {
  for (const { file, line, reason } of skipped.slice(0, MOST_SKIPPED)) {
    console.error(printable(`Skipped ${file}:${line}: ${reason}`));
  }
  const unlisted = skipped.length - MOST_SKIPPED;
  if (unlisted > 0) console.error(`Skipped ${unlisted} more; report --json lists them all.`);
}

export function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

function escape(char: string): string {
  const named = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }[char];
  return named ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Prints aligned columns. Figures stand to the right, and the last column is left as long as it is. */
export function printTable(
  head: string[],
  rows: string[][],
  style?: (cell: string, row: number, column: number) => string,
): void {
  const safe = rows.map((row) => row.map(printable));
  const columns = head.map((title, i) => ({
    width: safe.reduce((widest, row) => Math.max(widest, row[i]?.length ?? 0), title.length),
    isFigure: safe.every((row) => !/[a-z]{2}/i.test(row[i] ?? '')),
  }));
  const padded = (row: string[]): string[] =>
    columns.map(({ width, isFigure }, i) => (isFigure ? (row[i] ?? '').padStart(width) : (row[i] ?? '').padEnd(width)));
  console.log(paint('dim', `  ${padded(head).join('  ')}`.trimEnd()));
  const lines = safe.map((row, i) => padded(row).map((cell, column) => style?.(cell, i, column) ?? cell));
  if (lines.length) console.log(lines.map((cells) => `  ${cells.join('  ')}`.trimEnd()).join('\n'));
}
