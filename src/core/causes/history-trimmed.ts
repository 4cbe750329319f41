import type { Fault } from '../model/fault';
import { historyEdits } from './history';
import { rankOf, type Scene } from './scene';

export function historyTrimmed(scene: Scene): Fault[] {
  const [edit] = historyEdits(scene, 'trimmed');
  if (!edit) return [];
  const dropped = scene.changes.rows.filter((row) => row.layer === 'messages' && !row.after && row.before?.endsMessage);
  const what = dropped.length === 1 ? 'One message was' : `${dropped.length} messages were`;
  const where = edit.row.from === 0 ? 'the start of the history' : `the history at ${edit.leaf.path}`;
  return [
    {
      cause: 'history-trimmed',
      key: '',
      title: 'History trimmed',
      message: `${what} dropped from ${where}, which moves every later message.`,
      layer: 'messages',
      rank: rankOf(edit, scene),
    },
  ];
}
