// Sorts the changes to the history among the three causes that share them.
import { groupBy } from '../base/group';
import { memoisedLast } from '../base/memoise';
import { hasReminderTag } from '../base/prose';
import type { Row } from '../diff/align';
import type { Changes, PromptEdit } from '../diff/changes';
import { isSimilar } from '../diff/text';
import { isReminder } from '../lineage/purpose';
import { isReply, type Block } from '../model/block';
import { tailStart } from '../model/history';
import type { Simulated } from '../turns/turn';
import { toolOf, type MissContext } from './miss-context';

export type HistoryChange = 'trimmed' | 'reminder' | 'moving' | 'rewritten';

/** More than this many characters cut from a tool result are pruned output, and no reminder. */
const LONGEST_NOTE = 200;

/** A shorter text, such as "continue", may come again by chance. */
const SHORTEST_INSTRUCTION = 20;

export function historyEdits({ changes, turn }: MissContext, kind: HistoryChange): PromptEdit[] {
  return editsByKind(changes, turn).get(kind) ?? [];
}

/** Each of the causes asks this of the same miss. */
const editsByKind = memoisedLast((changes: Changes, turn: Simulated) => {
  const edits = changes.edits.filter(
    (edit) => edit.row.layer === 'messages' && edit.nature === 'other' && !toolOf(edit),
  );
  return groupBy(edits, (edit) => kindOf(edit, { changes, turn }));
});

/** The reminders that ended the earlier prompt. */
export function trailingEdits(miss: MissContext): PromptEdit[] {
  const reminders = historyEdits(miss, 'reminder');
  const trailing: PromptEdit[] = [];
  for (let place = miss.changes.before.messages.length - 1; ; place--) {
    const edit = reminders.findLast(({ row }) => row.from === place);
    const isAlone = miss.changes.edits.every((other) => other === edit || other.row !== edit?.row);
    if (!edit || !isAlone || edit.change.right.trim()) return trailing;
    trailing.unshift(edit);
    if (edit.row.after) return trailing;
  }
}

function kindOf({ row, change }: PromptEdit, miss: Pick<MissContext, 'changes' | 'turn'>): HistoryChange {
  const { changes } = miss;
  const { before, after } = row;
  if (!before) return 'rewritten';
  const isNewest = row.from >= tailStart(changes.before.messages);
  if (after) {
    const isCut = change.after.trim() === '' && !isReply(before);
    const isNote = before.content.kind === 'text' || change.before.length <= LONGEST_NOTE;
    return isCut && (hasReminderTag(change.before) || (isNewest && isNote)) ? 'reminder' : 'rewritten';
  }
  const run = changes.rows.filter((other) => other.layer === 'messages' && other.to === row.to && !other.after);
  const isThinking = run.every((other) => other.before?.content.kind === 'thinking');
  const isAside = run.every((other) => other.before && isReminder(other.before));
  const isLast = row.from + run.length >= changes.before.messages.length;
  if (isAside || (isNewest && !isReply(before) && before.content.kind !== 'result' && (row.from > 0 || !isLast)))
    return 'reminder';
  if (isSentFurtherOn(run, miss)) return 'moving';
  const startsMessage = (run[0]?.from ?? 0) === 0 || changes.before.messages.at((run[0]?.from ?? 0) - 1)?.endsMessage;
  const isReplaced = changes.rows.some((other) => other.layer === 'messages' && !other.before && other.to === row.to);
  return !isThinking && !isReplaced && startsMessage && run.at(-1)?.before?.endsMessage ? 'trimmed' : 'rewritten';
}

/** Whether the blocks that left the history come again among its newest ones, as an instruction that keeps near the end does. */
function isSentFurtherOn(run: Row[], { turn, changes }: Pick<MissContext, 'changes' | 'turn'>): boolean {
  const gone = run.map(({ before }) => before).filter((block) => block !== undefined);
  if (!gone.some((block) => !isReply(block) && block.content.text.length >= SHORTEST_INSTRUCTION)) return false;
  const newest = turn.prompt.messages.slice(turn.retoldBlocks);
  const isBack = ({ content }: Block): boolean => newest.some((block) => block.content === content);
  if (gone.every(isBack)) return true;
  // One with a changing value is told by its neighbour: the question that it stood before is still there.
  const [only] = gone;
  const next = changes.before.messages.at((run[0]?.from ?? 0) + 1);
  if (!only || gone.length > 1 || !next || isReply(next)) return false;
  return newest.some((block) => !isReply(block) && isSimilar(block.content.text, only.content.text));
}
