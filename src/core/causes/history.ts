// Sorts the changes to the history among the three causes that share them.
import type { Edit } from '../diff/changes';
import { isReminder } from '../lineage/purpose';
import { isReply } from '../model/block';
import { tailStart } from '../model/history';
import { toolOf, type Scene } from './scene';

export type HistoryChange = 'trimmed' | 'reminder' | 'rewritten';

/** More than this many characters cut from a tool result are pruned output, and no reminder. */
const LONGEST_NOTE = 200;

export function historyEdits(scene: Scene, kind: HistoryChange): Edit[] {
  return scene.changes.edits.filter(
    (edit) => edit.row.layer === 'messages' && edit.nature === 'other' && !toolOf(edit) && kindOf(edit, scene) === kind,
  );
}

/** The reminders that ended the earlier prompt. */
export function trailingEdits(scene: Scene): Edit[] {
  const reminders = historyEdits(scene, 'reminder');
  const trailing: Edit[] = [];
  for (let place = scene.changes.before.messages.length - 1; ; place--) {
    const edit = reminders.findLast(({ row }) => row.from === place);
    const isAlone = scene.changes.edits.every((other) => other === edit || other.row !== edit?.row);
    if (!edit || !isAlone || edit.change.right.trim()) return trailing;
    trailing.unshift(edit);
    if (edit.row.after) return trailing;
  }
}

export function isTagged(text: string): boolean {
  return /<(system[-_])?reminder\b|reminder>/i.test(text);
}

function kindOf({ row, change }: Edit, { changes }: Scene): HistoryChange {
  const { before, after } = row;
  if (!before) return 'rewritten';
  const isNewest = row.from >= tailStart(changes.before.messages);
  if (after) {
    const isCut = change.after.trim() === '' && !isReply(before);
    const isNote = before.content.kind === 'text' || change.before.length <= LONGEST_NOTE;
    return isCut && (isTagged(change.before) || (isNewest && isNote)) ? 'reminder' : 'rewritten';
  }
  const run = changes.rows.filter((other) => other.layer === 'messages' && other.to === row.to && !other.after);
  const isThinking = run.every((other) => other.before?.content.kind === 'thinking');
  const isAside = run.every((other) => other.before && isReminder(other.before));
  const isLast = row.from + run.length >= changes.before.messages.length;
  if (isAside || (isNewest && !isReply(before) && before.content.kind !== 'result' && (row.from > 0 || !isLast)))
    return 'reminder';
  const startsMessage = (run[0]?.from ?? 0) === 0 || changes.before.messages.at((run[0]?.from ?? 0) - 1)?.endsMessage;
  const isReplaced = changes.rows.some((other) => other.layer === 'messages' && !other.before && other.to === row.to);
  return !isThinking && !isReplaced && startsMessage && run.at(-1)?.before?.endsMessage ? 'trimmed' : 'rewritten';
}
