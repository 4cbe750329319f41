import { toolName } from '../apis/message';
import type { Fault } from '../model/fault';
import { rankOf, toolList, toolOf, type MissContext } from './miss-context';

export function toolsReordered(miss: MissContext): Fault[] {
  const { before, rows, edits } = miss.changes;
  if (!rows.some(({ layer }) => layer === 'tools')) return [];
  const [old, fresh] = [before.tools, miss.turn.prompt.tools].map((tools) => new Set(tools.map(toolName)));
  const moved = rows
    .flatMap(({ layer, before, after }) => (layer === 'tools' && after && !before ? [toolName(after)] : []))
    .filter((name) => old?.has(name) && fresh?.has(name));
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
