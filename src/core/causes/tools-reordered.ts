import { toolName } from '../apis/message';
import type { Fault } from '../model/fault';
import { rankOf, toolList, toolOf, type Scene } from './scene';

export function toolsReordered(scene: Scene): Fault[] {
  const { before, rows, edits } = scene.changes;
  const [old, fresh] = [before.tools, scene.turn.prompt.tools].map((tools) => new Set(tools.map(toolName)));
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
      rank: rankOf(edit, scene),
    },
  ];
}
