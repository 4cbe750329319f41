import type { PromptEdit } from '../diff/changes';
import type { Fault } from '../model/fault';
import { nextReply } from '../model/history';
import { historyEdits } from './history';
import { rankOf, type MissContext } from './miss-context';

/** How a prompt speaks of dropped messages: "Summary of…", "earlier conversation", "12 older messages". */
const TRIM_NOTICE =
  /^\W*((conversation|chat|running|rolling)[ _-])?summary\b|summary of|summari[sz]ed|(earlier|older|previous|prior) (conversation|messages|turns)|\d+ (\w+ )?(messages|turns|exchanges)|摘要/im;
/** Those words lie within this many characters of the start of a change. */
const PHRASE = 30;

/**
 * Leaves out the edits to a notice such as "[5 messages removed]", or to a summary of what was dropped. They follow
 * from the trim, and are no faults of their own.
 */
export function withoutTrimNotices(miss: MissContext): MissContext {
  const { changes } = miss;
  if (!changes.rows.some(({ layer, after }) => layer === 'messages' && !after)) return miss;
  const notices = changes.edits.filter((edit) => isTrimNotice(edit, miss));
  if (!notices.length) return miss;
  const edits = changes.edits.filter((edit) => !notices.includes(edit));
  const rows = changes.rows.filter((row) => (row.before && row.after) ?? !notices.some((edit) => edit.row === row));
  const withoutNotices = { ...miss, changes: { ...changes, rows, edits } };
  return historyEdits(withoutNotices, 'trimmed').length ? withoutNotices : miss;
}

function isTrimNotice({ row, nature, valueKind, change }: PromptEdit, { turn, changes }: MissContext): boolean {
  const { layer, before, after } = row;
  if (nature === 'dynamic' && (valueKind !== 'counter' || layer === 'messages')) return valueKind === 'counter';
  const content = (after ?? before)?.content;
  if (content?.kind !== 'text') return false;
  // Among the messages, a notice stands where the dropped ones stood: ahead of the first reply.
  const isAhead = after
    ? row.to <= nextReply(turn.prompt.messages, 0)
    : row.from <= nextReply(changes.before.messages, 0);
  if (layer === 'messages' && !isAhead) return false;
  const text = content.text;
  if (!before || !after) return TRIM_NOTICE.test(text.slice(0, 2 * PHRASE));
  const start = Math.max(0, text.indexOf(change.left + change.after)) + change.left.length;
  return TRIM_NOTICE.test(introductionTo(text, start));
}

/** The words that say what a place in a text is about: its heading, and its paragraph with the one before. */
function introductionTo(text: string, place: number): string {
  const section = Math.max(text.lastIndexOf('\n#', place), text.lastIndexOf('\n<', place));
  const heading = section < 0 ? '' : (text.slice(section + 1).split('\n', 1)[0] ?? '');
  const paragraph = Math.max(0, section, text.lastIndexOf('\n\n', text.lastIndexOf('\n\n', place) - 1));
  return `${heading}\n${text.slice(paragraph, place + PHRASE)}`;
}

export function historyTrimmed(miss: MissContext): Fault[] {
  const [edit] = historyEdits(miss, 'trimmed');
  if (!edit) return [];
  const dropped = miss.changes.rows.filter((row) => row.layer === 'messages' && !row.after && row.before?.endsMessage);
  const what = dropped.length === 1 ? 'One message was' : `${dropped.length} messages were`;
  const where = edit.row.from === 0 ? 'the start of the history' : `the history at ${edit.leaf.path}`;
  return [
    {
      cause: 'history-trimmed',
      key: '',
      title: 'History trimmed',
      message: `${what} dropped from ${where}, which moves every later message.`,
      layer: 'messages',
      rank: rankOf(edit, miss),
    },
  ];
}
