// Import and export statements, and the files that module names mean.
import { dirname, join, resolve, sep } from 'node:path';
import type { SourceFile } from '../syntax/file';
import type { Node } from '../syntax/node';
import type { Workspace } from './workspace';

export interface Import {
  /** As written: `./prompt.js`, `..tools.registry`, `uuid`. */
  module: string;
  /** The exported name, `default`, or `*` for the module itself. */
  name: string;
}

const ENDINGS = ['', '.ts', '.tsx', '.mts', '.cts', '.js', '.jsx', '.mjs', '.cjs'];
const JS_ENDINGS = [...ENDINGS, ...ENDINGS.slice(1).map((ending) => `${sep}index${ending}`)];
const PYTHON_ENDINGS = ['.py', `${sep}__init__.py`];

/** The local names that an import statement binds. */
export function importsIn(statement: Node): [Node, Import][] {
  if (statement.type !== 'import_statement' && statement.type !== 'import_from_statement') return [];
  if (statement.file.python) {
    const from = statement.child('module_name')?.text;
    return statement.children.flatMap((item): [Node, Import][] => {
      const dotted = item.child('name') ?? item;
      const local = item.child('alias') ?? dotted.children[0];
      if (item.field !== 'name' || !local) return [];
      const module = from ?? (item.child('alias') ? dotted.text : local.text);
      return [[local, { module, name: from ? dotted.text : '*' }]];
    });
  }
  const module = statement.child('source')?.text.slice(1, -1) ?? '';
  const clause = statement.children.find((child) => child.type === 'import_clause');
  return (clause?.children ?? []).flatMap((part): [Node, Import][] => {
    if (part.kind === 'name') return [[part, { module, name: 'default' }]];
    return part.children.map((item) => [
      item.child('alias') ?? item.child('name') ?? item,
      { module, name: item.child('name')?.text ?? '*' },
    ]);
  });
}

/** The workspace file that a module name means. Undefined for a dependency. */
export function resolveModule(workspace: Workspace, from: SourceFile, module: string): SourceFile | undefined {
  const endings = from.python ? PYTHON_ENDINGS : JS_ENDINGS;
  const dots = /^\.*/.exec(module)![0].length;
  const path = from.python ? module.slice(dots).replaceAll('.', '/') : module.replace(/\.[cm]?jsx?$/, '');
  if (dots) {
    const base = resolve(dirname(from.path), from.python ? join('../'.repeat(dots - 1), path) : path);
    for (const ending of endings) {
      const file = workspace.file(base + ending);
      if (file) return file;
    }
    return undefined;
  }
  // Search paths and aliases are set in many ways, so the nearest file whose path ends alike stands in for them all.
  const tail = from.python ? path : path.replace(/^([@~#$]\w*)\//, '').replace(/^[@~#$]/, '');
  if (!from.python && tail === path && !path.includes('/')) return undefined;
  const suffixes = endings.map((ending) => sep + tail.replaceAll('/', sep) + ending);
  const stem = tail
    .replace(/\/index$/, '')
    .split('/')
    .at(-1)!
    .split('.')[0]!;
  const candidates = workspace.pathsNamed(stem).filter((candidate) => {
    const suffix = suffixes.find((each) => candidate.endsWith(each));
    if (!suffix || candidate === from.path) return false;
    // A module inside a package is not on the search path: `import time` does not mean `app/time.py`.
    const base = candidate.slice(0, -suffix.length);
    return !from.python || tail.includes('/') || !workspace.file(join(base, '__init__.py'));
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
