import { isRespaced } from '../diff/text';
import type { Fault } from '../model/fault';
import { located, placeOf, type MissContext } from './miss-context';

export function keyOrder(miss: MissContext): Fault[] {
  return miss.changes.edits
    .filter(({ nature }) => nature === 'key-order')
    .map((edit) => {
      const place = placeOf(edit);
      const how = isRespaced(edit.change.before, edit.change.after)
        ? 'with other spacing'
        : 'with its keys in another order';
      const at = place.short === 'history' ? '' : `, at ${edit.leaf.path}`;
      return {
        cause: 'key-order',
        key: edit.row.layer,
        title: `JSON key order in ${edit.row.layer === 'tools' ? 'tools' : place.short}`,
        message: `The same JSON was sent ${how} in ${place.long}${at}.`,
        ...located(edit, miss),
      };
    });
}
