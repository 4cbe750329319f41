import { quote } from '../base/format';
import { isShuffled } from '../diff/leaves';
import type { Block } from '../model/block';
import type { Fault } from '../model/fault';
import { located, placeOf, type MissContext } from './miss-context';

export function linesReordered(miss: MissContext): Fault[] {
  const isWhole = areBlocksShuffled(miss);
  return miss.changes.edits
    .filter(({ nature, row }) => nature === 'reordered' || (isWhole && row.layer === 'system'))
    .map((edit) => {
      const place = placeOf(edit);
      return {
        cause: 'lines-reordered',
        key: place.short,
        title: `Unstable order in ${place.short}`,
        message: `The same items came in another order in ${place.long}, starting at ${quote(edit.change.before || edit.change.after)}.`,
        ...located(edit, miss),
      };
    });
}

export function areBlocksShuffled({ changes, turn }: MissContext): boolean {
  if (changes.before.system.length < 2) return false;
  const hashes = (blocks: Block[]): string[] => blocks.map(({ content }) => content.hash);
  return isShuffled(hashes(changes.before.system), hashes(turn.prompt.system));
}
