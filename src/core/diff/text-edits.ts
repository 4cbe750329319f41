import stableStringify from 'fast-json-stable-stringify';
import { cutPoint } from '../base/graphemes';
import { asText } from '../base/json';
import { isChip } from '../model/chip';
import type { TextChange } from '../model/evidence';
import { dynamicValues, skeleton, type ValueKind } from './dynamic';
import { hunks } from './hunks';
import { isShuffled, type Leaf } from './leaves';
import { commonPrefix, commonSuffix, isRespaced, lines, lineStarts } from './text';

/** One change within a string or a value, and what kind of change it is. */
export interface TextEdit {
  /** `moved` is a whole message block in another place, and `reordered` the same items within one text. */
  nature: 'dynamic' | 'reordered' | 'key-order' | 'moved' | 'blank' | 'call-id' | 'billing-block' | 'other';
  /** For a dynamic value: what it looks like. */
  valueKind?: ValueKind;
  change: TextChange;
}

const CONTEXT = 400;
const MOST = 8;
/** A longer line is data, and is not searched for clocks and ids. */
const LONGEST_LINE = 20_000;

export function textEdits({ before, after }: Leaf): TextEdit[] {
  const a = asText(before);
  const b = asText(after);
  const whole = (nature: TextEdit['nature']): TextEdit[] => [
    { nature, change: widened(a, b, 0, a.length, 0, b.length) },
  ];
  if (before === undefined || after === undefined || isChip(a) || isChip(b)) return whole('other');
  if (isSameJson(a, b)) return whole('key-order');
  if (Array.isArray(before) && Array.isArray(after)) return whole(isShuffled(before, after) ? 'reordered' : 'other');

  const only = onlyLineEdit(a, b);
  if (only) return [only];

  const old = lines(a);
  const fresh = lines(b);
  const oldStarts = lineStarts(old);
  const starts = lineStarts(fresh);
  const between = (i: number, iEnd: number, j: number, jEnd: number): [number, number, number, number] =>
    [oldStarts[i], oldStarts[iEnd], starts[j], starts[jEnd]] as [number, number, number, number];
  const changed = hunks(old, fresh);
  const removed = new Set(changed.flatMap((hunk) => old.slice(...hunk.before)).map(trimmed));
  const added = new Set(changed.flatMap((hunk) => fresh.slice(...hunk.after)).map(trimmed));
  const isMoved = (line: string): boolean => removed.has(trimmed(line)) && added.has(trimmed(line));

  const edits: TextEdit[] = [];
  for (const {
    before: [i, iEnd],
    after: [j, jEnd],
  } of changed.slice(0, MOST)) {
    const gone = old.slice(i, iEnd);
    const come = fresh.slice(j, jEnd);
    if ([...gone, ...come].every(isMoved) && !isRespaced(gone.join(''), come.join(''))) {
      edits.push({ nature: 'reordered', change: around(a, b, ...between(i, iEnd, j, jEnd)) });
      continue;
    }
    // Lines that pair up are judged one by one, so that a clock is not lost in the changed section beside it.
    let k = 0;
    for (; k < Math.min(gone.length, come.length, MOST); k++) {
      const edit = lineEdit(a, b, ...between(i + k, i + k + 1, j + k, j + k + 1));
      if (!edit) break;
      edits.push(edit);
    }
    if (k < MOST && k < Math.max(gone.length, come.length)) {
      edits.push({ nature: 'other', change: widened(a, b, ...between(i + k, iEnd, j + k, jEnd)) });
      const last =
        gone.length > k + 1 && come.length > k + 1 && lineEdit(a, b, ...between(iEnd - 1, iEnd, jEnd - 1, jEnd));
      if (last) edits.push(last);
    }
  }
  return edits.length ? edits : whole('other');
}

/** The usual case, as with a clock: one line gave way to a new one, and the others need not be looked at. */
function onlyLineEdit(a: string, b: string): TextEdit | undefined {
  const start = a.slice(0, commonPrefix(a, b)).lastIndexOf('\n') + 1;
  const aEnd = a.indexOf('\n', start) + 1;
  const bEnd = b.indexOf('\n', start) + 1;
  if (!aEnd || !bEnd || a.slice(aEnd) !== b.slice(bEnd)) return undefined;
  const isRepeated = a.includes(a.slice(start, aEnd), aEnd) || a.includes(b.slice(start, bEnd), aEnd);
  return isRepeated ? undefined : lineEdit(a, b, start, aEnd, start, bEnd);
}

function lineEdit(a: string, b: string, i: number, iEnd: number, j: number, jEnd: number): TextEdit | undefined {
  const old = a.slice(i, iEnd);
  const fresh = b.slice(j, jEnd);
  if (Math.max(old.length, fresh.length) > LONGEST_LINE) return undefined;
  const items = (line: string): string[] => line.split(/[\s,;:[\]{}()'"]+|\.(?:\s|$)/).filter(Boolean);
  if (/[,;]/.test(old) && isShuffled(items(old), items(fresh))) {
    return { nature: 'reordered', change: widened(a, b, i, iEnd, j, jEnd) };
  }
  if (skeleton(old) !== skeleton(fresh)) return idEdit(widened(a, b, i, iEnd, j, jEnd));
  const oldValues = dynamicValues(old);
  const values = dynamicValues(fresh);
  const k = values.findIndex(
    ({ start, end }, k) => fresh.slice(start, end) !== old.slice(oldValues[k]?.start, oldValues[k]?.end),
  );
  const from = oldValues[k];
  const to = values[k];
  if (!from || !to) return undefined;
  return {
    nature: 'dynamic',
    valueKind: to.kind,
    change: around(a, b, i + from.start, i + from.end, j + to.start, j + to.end),
  };
}

/** A random id may by chance have no digit, or a dash in another place, but it keeps its length. */
function idEdit(change: TextChange): TextEdit | undefined {
  const { before, after } = change;
  const isWord = before.length === after.length && /^[\w/-]+\.?$/.test(before) && /^[\w/-]+\.?$/.test(after);
  const isId = isWord && dynamicValues(`${before} ${after}`).some(({ kind }) => kind === 'id');
  return isId ? { nature: 'dynamic', valueKind: 'id', change } : undefined;
}

/** The part of two stretches that differs, widened to whole words. */
function widened(a: string, b: string, i: number, iEnd: number, j: number, jEnd: number): TextChange {
  const old = a.slice(i, iEnd);
  const fresh = b.slice(j, jEnd);
  let prefix = commonPrefix(old, fresh);
  let suffix = commonSuffix(old, fresh, prefix);
  const splitsWord = (text: string, index: number): boolean =>
    index > 0 && (/^[\w./-]{2}$/.test(text.slice(index - 1, index + 1)) || cutPoint(text, index) < index);
  while (splitsWord(old, prefix) || splitsWord(fresh, prefix)) prefix--;
  while (suffix > 0 && (splitsWord(old, old.length - suffix) || splitsWord(fresh, fresh.length - suffix))) suffix--;
  return around(a, b, i + prefix, iEnd - suffix, j + prefix, jEnd - suffix);
}

function around(a: string, b: string, i: number, iEnd: number, j: number, jEnd: number): TextChange {
  const oldLeft = a.slice(Math.max(0, i - CONTEXT), i);
  const left = b.slice(Math.max(0, j - CONTEXT), j);
  const right = b.slice(jEnd, jEnd + CONTEXT);
  return {
    left: left.slice(left.length - commonSuffix(oldLeft, left, 0)),
    before: a.slice(i, iEnd),
    after: b.slice(j, jEnd),
    right: right.slice(0, commonPrefix(a.slice(iEnd, iEnd + CONTEXT), right)),
  };
}

/** Tool arguments and results are often JSON inside a string. */
function isSameJson(a: string, b: string): boolean {
  if (!/^\s*[[{]/.test(a)) return false;
  try {
    return stableStringify(JSON.parse(a)) === stableStringify(JSON.parse(b));
  } catch {
    return false;
  }
}

function trimmed(line: string): string {
  return line.trim();
}
