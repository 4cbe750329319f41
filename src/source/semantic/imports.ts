// The files that module names mean.
import { join, normalize, sep } from 'node:path';
import type { SourceFile } from '../syntax/tree';
import { workspaceOf } from './workspace';

/** The workspace file that a module name means. Undefined for a dependency. */
export function resolveModule(from: SourceFile, module: string): SourceFile | undefined {
  const workspace = workspaceOf(from);
  const { absolute = [], tail } = from.language.pathOf(from, module) ?? {};
  const endings = from.language.moduleEndings.map((ending) => ending.replace('/', sep));
  for (const path of absolute.flatMap((base) => endings.map((ending) => base + ending))) {
    const file = workspace.file(path);
    if (file) return file;
  }
  if (!tail) return undefined;
  // The search path is not known, so take the nearest file whose path ends like the module's name.
  const suffixes = endings.map((ending) => sep + normalize(tail) + ending);
  const stem = tail
    .replace(/\/index$/, '')
    .replace(/^.*\//, '')
    .replace(/\..*/, '');
  const candidates = workspace.pathsNamed(stem).filter((candidate) => {
    const suffix = suffixes.find((each) => candidate.endsWith(each));
    if (!suffix || candidate === from.path) return false;
    // A module inside a package is not on the search path: `import time` does not mean `app/time.py`.
    const base = candidate.slice(0, -suffix.length);
    return !from.language.hasPackages || tail.includes('/') || !workspace.file(join(base, '__init__.py'));
  });
  const nearest = nearestTo(from, candidates);
  return nearest === undefined ? undefined : workspace.file(nearest);
}

export function nearestTo(file: SourceFile, paths: string[]): string | undefined {
  const shared = (path: string): number => {
    let length = 0;
    while (length < path.length && path[length] === file.path[length]) length++;
    return path.lastIndexOf(sep, length);
  };
  return paths.toSorted((a, b) => shared(b) - shared(a) || a.length - b.length)[0];
}

/** The module that `from module import name` loads, if the name is one. */
export function submoduleName(module: string, name: string): string {
  return module.endsWith('.') ? module + name : `${module}.${name}`;
}
