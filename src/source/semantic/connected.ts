// Which files make up the program that some files belong to.
import { basename, dirname } from 'node:path';
import type { SourceFile } from '../syntax/tree';
import { resolveModule } from './imports';
import type { Workspace } from './workspace';

const LONGEST_PATH = 200;

/** The given files, those that import them however indirectly, and all that any of these import or load by name. */
export function connectedFiles(workspace: Workspace, files: SourceFile[]): Set<SourceFile> {
  // A set's loop also visits what is added on the way.
  const connected = new Set(files);
  for (const file of connected) {
    for (const importer of importersOf(workspace, file)) connected.add(importer);
  }
  for (const file of connected) {
    for (const loaded of loadedBy(workspace, file)) connected.add(loaded);
  }
  return connected;
}

function importersOf(workspace: Workspace, file: SourceFile): SourceFile[] {
  const isIndex = /^(index|__init__)\./.test(basename(file.path));
  const name = basename(isIndex ? dirname(file.path) : file.path);
  const [word = ''] = /[\p{L}_][\p{L}\d_]*/u.exec(name) ?? [];
  return workspace.filesWith(word).filter((other) => !other.isTest && loadedBy(workspace, other).includes(file));
}

function loadedBy(workspace: Workspace, file: SourceFile): SourceFile[] {
  if (!file.grammar) return [];
  const modules: string[] = [];
  const paths: string[] = [];
  file.root.walk((node) => {
    if (node.kind === 'string' && node.text.length <= LONGEST_PATH) paths.push(node.text.slice(1, -1));
    // Python's `import a.b` binds only `a`, and loads both.
    if (node.type === 'dotted_name' && node.parent?.type === 'import_statement') modules.push(node.text);
    if (!node.type.startsWith('import_')) return;
    for (const [, { module, name }] of file.language.importsIn(node)) {
      modules.push(module);
      if (file.language.hasPackages) modules.push(`${module.replace(/\.$/, '')}.${name}`);
    }
  });
  // JavaScript also names modules in `export … from`, `require()` and `import()`.
  if (!file.language.hasPackages) modules.push(...paths.filter((path) => path.startsWith('.')));
  const imported = modules.map((module) => resolveModule(file, module));
  const templates = paths.flatMap((path) => templatesNamed(workspace, basename(path)));
  return [...imported.filter((one) => one !== undefined), ...templates];
}

function templatesNamed(workspace: Workspace, name: string): SourceFile[] {
  return workspace
    .pathsNamed(name.replace(/\..*/, ''))
    .filter((path) => basename(path) === name)
    .map((path) => workspace.file(path))
    .filter((file): file is SourceFile => file !== undefined && !file.grammar);
}
