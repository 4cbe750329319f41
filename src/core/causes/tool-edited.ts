import { excerpt } from '../base/format';
import type { Fault } from '../model/fault';
import { describeChange, located, toolList, toolOf, type MissContext } from './miss-context';

export function toolEdited(miss: MissContext): Fault[] {
  const edits = miss.changes.edits.filter(
    (edit) => edit.nature === 'other' && edit.row.before && edit.row.after && toolOf(edit),
  );
  const [first] = edits;
  if (!first) return [];
  const tools = [...new Set(edits.flatMap((edit) => toolOf(edit) ?? []))];
  const field = first.leaf.path.slice(first.row.after?.path.length).replace(/^\.(function\.|toolSpec\.)?/, '');
  let what: string;
  if (first.leaf.before === undefined) what = 'it was set';
  else if (first.leaf.after === undefined) what = 'it was left out';
  else what = describeChange(first);
  const others = tools.length > 1 ? ` (${tools.length - 1} more changed too)` : '';
  const damage = first.row.layer === 'tools' ? '' : '; it is loaded on demand, so the loss starts where it was loaded';
  return [
    {
      cause: 'tool-edited',
      key: tools[0] ?? '',
      title: `Tool ${excerpt(tools[0] ?? '', 40)} edited`,
      message: `The ${excerpt(field) || 'definition'} of ${toolList(tools.slice(0, 1))} changed${others}: ${what}${damage}.`,
      ...located(first, miss),
      tools,
    },
  ];
}
