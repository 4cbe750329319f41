// What the map's detail pane says of one turn.
import { changesBetween } from '../diff/changes';
import type { Mismatch } from '../diff/mismatch';
import { faultsIn, type Finding } from '../findings/findings';
import type { TextChange } from '../model/evidence';
import { notesOn, notesOnLog } from '../turns/notes';
import type { Turn } from '../turns/turn';
import { placeOf } from './block-names';
import { caveatOf, type Caveat } from './caveat';
import { mismatchToken } from './map-layout';
import type { Pair } from './pair';
import { replyBlocks, type ReplyBlock } from './raw';
import { costSentence, headline } from './wording';

export interface TurnDetail {
  turn: number;
  against: number | null;
  /** The later turn does not continue the earlier, and is judged as if it did. */
  isSupposed: boolean;
  headline: string;
  cost: string;
  /** The ids of its findings. The first is the cause, and the others will miss once that is fixed. */
  findings: string[];
  caveat: Caveat | null;
  notes: string[];
  change: FirstChange | null;
  /** Empty where the log does not hold it. */
  reply: ReplyBlock[];
}

/** The first difference from the earlier turn, within its line. */
export interface FirstChange extends TextChange {
  /** Such as "System prompt › Opening lines". */
  place: string;
  /** Null for a parameter, which has no place in the prompt. */
  token: number | null;
}

const CONTEXT_CHARS = 60;
const LONGEST_VALUE = 240;

export function detailOf({ earlier, later, isSupposed, findings }: Pair): TurnDetail {
  const caveat = caveatOf(later);
  return {
    turn: later.n,
    against: earlier?.n ?? null,
    isSupposed,
    headline: headline(later),
    cost: costSentence(later),
    findings: findingsAt(later, findings),
    caveat,
    notes: notesOn(later).filter((note) => !caveat || !notesOnLog(later).includes(note)),
    change: earlier && later.mismatch ? firstChange(earlier, later, later.mismatch) : null,
    reply: replyBlocks(later),
  };
}

function findingsAt(turn: Turn, findings: Finding[]): string[] {
  const ids = new Set<string>();
  for (const fault of turn.faults) {
    const finding = findings.find((candidate) => faultsIn(candidate, turn).includes(fault));
    if (finding) ids.add(finding.id);
  }
  return [...ids];
}

function firstChange(earlier: Turn, later: Turn, mismatch: Mismatch): FirstChange | null {
  const [edit] = changesBetween(earlier, later, later.retoldBlocks).edits;
  const row = edit?.row;
  const place = placeOf(mismatch, row && { ...row, index: row.to }, new Map());
  if (mismatch.layer === 'params') {
    const before = mismatch.before ?? '(default)';
    const after = mismatch.after ?? '(default)';
    return { place, token: null, left: '', before, after, right: '' };
  }
  const change = edit?.change ?? later.faults[0]?.change;
  if (!change) return null;
  const { left, before, after, right } = change;
  const lineStart = left.slice(left.lastIndexOf('\n') + 1);
  const lineEnd = right.split('\n', 1)[0] ?? '';
  return {
    place,
    token: mismatchToken(later, row),
    left: lineStart.length > CONTEXT_CHARS ? `…${lineStart.slice(-CONTEXT_CHARS).toWellFormed()}` : lineStart,
    before: cut(before, LONGEST_VALUE),
    after: cut(after, LONGEST_VALUE),
    right: cut(lineEnd, CONTEXT_CHARS),
  };
}

function cut(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}
