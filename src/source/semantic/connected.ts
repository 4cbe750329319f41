// Which files make up the program that some files belong to.
import { basename } from 'node:path';
import { isPython } from '../syntax/file';
import type { SourceFile } from '../syntax/tree';
import { importedFilesOf, reach, withImporters } from './import-graph';
import { resolveModule } from './imports';
import type { Workspace } from './workspace';

const LONGEST_PATH = 200;

/** The given files, those that import them however indirectly, and all that any of these import or load by name. */
export function connectedFiles(workspace: Workspace, files: SourceFile[]): Set<SourceFile> {
  const loadedBy = (file: SourceFile): SourceFile[] => [...importedFilesOf(file), ...filesNamedIn(workspace, file)];
  return new Set(reach([...withImporters(files)], loadedBy));
}

/** The templates that a file names in a string, and the scripts that it names by a relative path, as for a worker. */
function filesNamedIn(workspace: Workspace, file: SourceFile): SourceFile[] {
  if (!file.grammar) return [];
  const strings = file.root.all('string').filter(({ text }) => text.length <= LONGEST_PATH);
  const paths = strings.map(({ text }) => text.slice(1, -1));
  const relative = isPython(file) ? [] : paths.filter((path) => path.startsWith('.'));
  const scripts = relative.map((path) => resolveModule(file, path)).filter((script) => script !== undefined);
  return [...scripts, ...paths.flatMap((path) => templatesNamed(workspace, basename(path)))];
}

function templatesNamed(workspace: Workspace, name: string): SourceFile[] {
  return workspace
    .pathsNamed(name.replace(/\..*/, ''))
    .filter((path) => basename(path) === name)
    .map((path) => workspace.file(path))
    .filter((file): file is SourceFile => file !== undefined && !file.grammar);
}
