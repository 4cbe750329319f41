import { groupBy } from '../../core/base/group';
import type { Edit } from '../site';
import { applied } from '../syntax/change';

/** The new text of each file that the edits touch. `textOf` gives nothing for a file that they add. */
export function editedTexts(edits: Edit[], textOf: (file: string) => string | undefined): Map<string, string> {
  const texts = new Map<string, string>();
  for (const [file, own] of groupBy(edits, (edit) => edit.file)) {
    const inOrder = own.toSorted((a, b) => a.start - b.start);
    texts.set(file, applied(textOf(file) ?? '', inOrder));
  }
  return texts;
}
