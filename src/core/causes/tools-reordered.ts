import { toolName } from '../apis/message';
import type { Fault } from '../model/fault';
import { rankOf, toolList, toolOf, type MissContext } from './miss-context';

export function toolsReordered(miss: MissContext): Fault[] {
  const { before, rows, edits } = miss.changes;
  if (!rows.some(({ layer }) => layer === 'tools')) return [];
  const old = new Set(before.tools.map(toolName));
  const fresh = new Set(miss.turn.prompt.tools.map(toolName));
  // The diff shows a tool that moved as inserted, though both requests have it.
  const inserted = rows.filter((row) => row.layer === 'tools' && !row.before).map((row) => row.after);
  const moved = inserted
    .filter((tool) => tool !== undefined)
    .map(toolName)
    .filter((name) => old.has(name) && fresh.has(name));
  const edit = edits.find((one) => moved.includes(toolOf(one) ?? '')) ?? edits[0];
  if (!moved.length || !edit) return [];
  return [
    {
      cause: 'tools-reordered',
      key: '',
      title: 'Tools in another order',
      message: `The tools came in another order: ${toolList(moved)} moved.`,
      layer: 'tools',
      tools: moved,
      rank: rankOf(edit, miss),
    },
  ];
}
