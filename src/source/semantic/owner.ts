// A syntax tree knows nothing of other files. This is the way from one to its workspace.
import type { SourceFile } from '../syntax/file';
import type { Node } from '../syntax/node';
import type { Symbols } from './symbols';
import type { Workspace } from './workspace';

const owners = new WeakMap<SourceFile, Workspace>();

export function adopt(file: SourceFile, workspace: Workspace): void {
  owners.set(file, workspace);
}

export function workspaceOf(file: SourceFile): Workspace {
  const workspace = owners.get(file);
  if (!workspace) throw new Error(`${file.relativePath} is in no workspace.`);
  return workspace;
}

export function symbolsOf({ file }: Node): Symbols {
  return workspaceOf(file).symbols;
}
