// Which files belong to one program, by what they import.
import { basename, dirname } from 'node:path';
import { memo } from '../memo';
import { callOf } from '../syntax/shapes';
import { constantOf } from '../syntax/strings';
import type { Node, SourceFile } from '../syntax/tree';
import { resolveModule, submoduleName } from './imports';
import { workspaceOf } from './workspace';

/** These files, and all that import one of them, directly or not. Nearest first. */
export function withImporters(files: SourceFile[]): Generator<SourceFile> {
  return reach(files, importersOf);
}

/** These files, and all that they import, directly or not. Nearest first. */
export function withImports(files: SourceFile[]): Generator<SourceFile> {
  return reach(files, importedFilesOf);
}

/** The files, and all that `next` leads to. Lazy, since each step parses files. */
export function* reach(starts: SourceFile[], next: (file: SourceFile) => SourceFile[]): Generator<SourceFile> {
  // A set's loop also visits what is added on the way.
  const found = new Set(starts);
  for (const file of found) {
    yield file;
    for (const other of next(file)) found.add(other);
  }
}

/** A template's importers are the files that name it. */
const importersOf = memo((file: SourceFile): SourceFile[] => {
  const workspace = workspaceOf(file);
  const name = basename(file.path);
  if (!file.grammar) return workspace.files().filter((other) => !other.isTest && other.text.includes(name));
  const module = /^(index|__init__)\./.test(name) ? basename(dirname(file.path)) : name;
  const word = /[\p{L}_][\p{L}\d_]*/u.exec(module)?.[0] ?? '';
  return workspace.filesWith(word).filter((other) => !other.isTest && importedFilesOf(other).includes(file));
}, []);

export const importedFilesOf = memo((file: SourceFile): SourceFile[] => {
  if (!file.grammar) return [];
  const modules = new Set<string>();
  file.root.walk((node) => {
    for (const module of modulesNamedBy(node)) modules.add(module);
  });
  return [...modules].map((module) => resolveModule(file, module)).filter((other) => other !== undefined);
}, []);

function modulesNamedBy(node: Node): string[] {
  const call = node.kind === 'call' ? callOf(node) : undefined;
  if (call) {
    const module = /^(require|import)$/.test(call.callee.text) && call.args[0] && constantOf(call.args[0]);
    return module ? [module] : [];
  }
  if (!/^(import|import_from|export)_statement$/.test(node.type)) return [];
  const { language } = node.file;
  const module = language.moduleIn(node);
  if (!language.hasPackages) return module ? [module] : [];
  const names = node.children.filter(({ field }) => field === 'name').map((item) => (item.child('name') ?? item).text);
  if (!module) return names;
  // What is imported from a package may be a module of it.
  return [module, ...names.map((name) => submoduleName(module, name))];
}
