// Tells whether the code that a trial ran is still the same.
import { digest } from '../../core/base/digest';
import { connectedFiles } from '../../source/semantic/connected';
import type { Workspace } from '../../source/semantic/workspace';
import { isSameFile } from '../../source/syntax/file';
import type { Coverage } from './protocol';

export function coverageOf(workspace: Workspace, paths: string[]): Coverage {
  const named = workspace.files().filter((file) => paths.some((path) => isSameFile(file, path)));
  const covered = named.length
    ? [...connectedFiles(workspace, named)]
    : workspace.files().filter((file) => file.grammar);
  return Object.fromEntries(covered.map(({ path, text }) => [path, digestOf(text)]));
}

export function isUnchanged(workspace: Workspace, coverage: Coverage): boolean {
  return Object.entries(coverage).every(([path, known]) => {
    const text = workspace.text(path);
    return text !== undefined && digestOf(text) === known;
  });
}

/** The editor evens out the line ends of a file that it opens. */
function digestOf(text: string): string {
  return digest(text.replaceAll('\r\n', '\n'));
}
