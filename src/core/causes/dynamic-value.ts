import { capitalised } from '../format';
import { contrasted, labelOf, located, placeOf, type Fault, type Scene } from './fault';
import { historyEdits } from './history';

export function dynamicValue(scene: Scene): Fault[] {
  // A notice such as "[5 messages removed]" changes because the history was trimmed.
  const isTrimmed = historyEdits(scene, 'trimmed').length > 0;
  return scene.changes.edits
    .filter(
      ({ nature, valueKind, row }) =>
        nature === 'dynamic' && !(isTrimmed && valueKind === 'counter' && row.layer === 'messages'),
    )
    .map((edit) => {
      const { valueKind = 'counter', change } = edit;
      const place = placeOf(edit);
      const article = valueKind === 'id' ? 'An' : 'A';
      const [from, to] = contrasted(change.before, change.after, 48);
      return {
        cause: 'dynamic-value',
        key: `${place.short} ${place.short === 'history' ? valueKind : labelOf(edit)}`,
        title: `${capitalised(valueKind)} in ${place.short}`,
        message: `${article} ${valueKind} in ${place.long} changed from “${from}” to “${to}”.`,
        ...located(edit, scene),
      };
    });
}
