// Shows the files of a choice as lines of a diff.
import { structuredPatch } from 'diff';
import type { ChangedFile, Choice } from '../choice';
import { pathFrom } from '../../system/paths';

export interface DiffLine {
  kind: 'same' | 'added' | 'removed';
  /** In the old file for a removed line, and otherwise in the new one. */
  number: number;
  text: string;
}

export interface FileDiff {
  name: string;
  isNew: boolean;
  hunks: DiffLine[][];
}

/** What a webview gets of a choice. */
export type ChoiceView = Omit<Choice, 'files'> & { diffs: FileDiff[] };

export interface ViewedChoice {
  view: ChoiceView;
  files: ChangedFile[];
}

const LINES_AROUND = 1;

export function viewed({ files, ...rest }: Choice, folder: string): ViewedChoice {
  return { view: { ...rest, diffs: files.map((file) => diffOf(file, folder)) }, files };
}

function diffOf({ file, before, after }: ChangedFile, folder: string): FileDiff {
  const name = pathFrom(folder, file);
  const patch = structuredPatch(name, name, before ?? '', after, '', '', { context: LINES_AROUND });
  const hunks = patch.hunks.map(({ oldStart, newStart, lines }) => numbered(lines, oldStart, newStart));
  return { name, isNew: before === undefined, hunks };
}

function numbered(lines: string[], oldStart: number, newStart: number): DiffLine[] {
  const result: DiffLine[] = [];
  let oldNumber = oldStart;
  let newNumber = newStart;
  for (const line of lines) {
    const sign = line[0];
    const text = line.slice(1).replace(/\r$/, '');
    if (sign === '-') result.push({ kind: 'removed', number: oldNumber, text });
    if (sign === '+') result.push({ kind: 'added', number: newNumber, text });
    if (sign === ' ') result.push({ kind: 'same', number: newNumber, text });
    if (sign === ' ' || sign === '-') oldNumber++;
    if (sign === ' ' || sign === '+') newNumber++;
  }
  return result;
}
