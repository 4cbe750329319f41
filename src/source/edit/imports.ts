// Makes a name from one file usable in another, in the way that the files already import and export.
import { dirname, join, relative, sep } from 'node:path';
import type { SourceFile } from '../syntax/file';
import { importsIn, resolveModule } from '../semantic/imports';
import { definitionsIn, lookup, type Binding, type Definition } from '../semantic/scopes';
import type { Node } from '../syntax/node';
import { targetOf, valueOf } from '../syntax/shapes';
import { refuse } from './refusal';
import type { Plan } from './plan';
import { startWithComments, statementOf } from './statements';
import { quoted, styleOf } from './style';

/** Imports a name that `from` exports, and returns the code that refers to it at `at`. */
export function importName(plan: Plan, name: string, from: SourceFile, at: Node): string {
  const { file } = at;
  if (from === file) return name;
  return plan.onceIn(file, `import ${name}`, () => {
    const existing = importsOf(file).filter((each) => moduleOf(each) === from);
    const same = existing.find((each) => each.import!.name === name);
    const namespace = existing.find((each) => isWholeModule(each) && !/\./.test(each.target.parent!.text));
    const reused = same ?? namespace;
    if (reused) plan.use(reused.target);
    if (reused) return same ? same.target.text : `${reused.target.text}.${name}`;
    if (lookup(name, at)) refuse(`The name ${name} already means something else in ${file.relativePath}.`);
    const list = existing.map(listAround).find((each) => each !== undefined);
    const byDefault = existing.find(
      ({ target }) => target.parent?.type === 'import_clause' && target.parent.children.length === 1,
    );
    if (list) plan.append(list, name);
    else if (byDefault && !/^import\s+type\b/.test(byDefault.node.text))
      plan.insert(file, byDefault.target.end, `, { ${name} }`);
    else if (dependsOn(from, file)) refuse(`${file.relativePath} and ${from.relativePath} would import each other.`);
    else addImport(plan, file, importLine(file, name, specifier(file, from)));
    return name;
  });
}

/** Makes a top-level variable of another file usable at `at`, and returns the code that refers to it there. */
export function importBinding(plan: Plan, binding: Binding, at: Node): string {
  const definition = binding.definitions[0]!;
  const source = definition.import;
  const home = source ? moduleOf(definition) : definition.node.file;
  if (home && !(source && isWholeModule(definition))) {
    // A Python import copies the value that the variable has at that moment.
    const isPublic = source || (home.python ? binding.definitions.length === 1 : isExported(definition));
    if (!isPublic) refuse(`${binding.name} is not available in ${at.file.relativePath}.`);
    return importName(plan, source?.name ?? binding.name, home, at);
  }
  const there = lookup(binding.name, at);
  const theirs = there?.definitions[0]?.import;
  if (home || (there && (theirs?.module !== source!.module || theirs.name !== source!.name))) {
    refuse(`${binding.name} is not available in ${at.file.relativePath}.`);
  }
  if (there) plan.used.add(there);
  else plan.onceIn(at.file, `import ${binding.name}`, () => addImport(plan, at.file, copied(definition, at.file)));
  return binding.name;
}

/** Exports a function that is about to be added. Returns the keyword to put before it. */
export function exportName(plan: Plan, file: SourceFile, name: string): string {
  if (file.python) return '';
  if (!isCommonJs(file)) return 'export ';
  const whole = file.root.all('assignment').find((node) => targetOf(node)?.text === 'module.exports');
  const object = whole && valueOf(whole);
  if (object?.kind === 'object') plan.append(object, name);
  else plan.addAfter(file.root.children.at(-1)!, `module.exports.${name} = ${name}${styleOf(file).end}`);
  return '';
}

/** Imports a module of Python's standard library, among the first imports. */
export function importStandard(plan: Plan, file: SourceFile, module: string): void {
  const binding = lookup(module, file.root);
  if (binding && binding.definitions[0]?.import?.module !== module) refuse(`The name ${module} is taken.`);
  if (binding) return void plan.used.add(binding);
  const first = file.root.children.find((statement) => importsIn(statement).length);
  if (first) plan.addBefore(first, `import ${module}`);
  else addImport(plan, file, `import ${module}`);
}

function addImport(plan: Plan, file: SourceFile, line: string): string {
  const isImport = (statement: Node): boolean =>
    /import/.test(statement.type) || importsOf(file).some(({ node }) => statement.contains(node));
  const isPreamble = (statement: Node): boolean => isImport(statement) || statement.children[0]?.kind === 'string';
  const firstCode = file.root.children.findIndex((statement) => !isPreamble(statement));
  const last = file.root.children[firstCode - 1];
  if (last) plan.addAfter(last, isImport(last) ? line : `\n${line}`);
  else plan.insert(file, startWithComments(file.root.children[0]!), `${line}\n\n`);
  return line;
}

function importsOf(file: SourceFile): Definition[] {
  return file.root.children
    .flatMap((statement) => (/declaration$/.test(statement.type) ? statement.children : [statement]))
    .flatMap((node) => (node.kind === 'function' || node.kind === 'class' ? [] : definitionsIn(node)))
    .filter((definition) => definition.import);
}

function moduleOf(definition: Definition): SourceFile | undefined {
  return (
    submoduleOf(definition) ??
    resolveModule(definition.node.file.workspace, definition.node.file, definition.import!.module)
  );
}

/** The file behind `from package import module`. */
function submoduleOf({ node, import: source }: Definition): SourceFile | undefined {
  const { module, name } = source!;
  const dotted = module.endsWith('.') ? module + name : `${module}.${name}`;
  return node.type === 'import_from_statement' ? resolveModule(node.file.workspace, node.file, dotted) : undefined;
}

function isWholeModule(definition: Definition): boolean {
  return definition.import!.name === '*' || submoduleOf(definition) !== undefined;
}

/** The list of names that an import is part of, if one more can join it. */
function listAround({ node, target }: Definition): Node | undefined {
  if (node.type === 'import_from_statement') return node;
  if (/^import\s+type\b/.test(node.text)) return undefined;
  return target.closest(({ type }) => type === 'named_imports' || type === 'object_pattern');
}

function dependsOn(file: SourceFile, other: SourceFile, seen = new Set<SourceFile>()): boolean {
  if (file === other) return true;
  if (seen.has(file) || !file.grammar) return false;
  seen.add(file);
  return importsOf(file).some((definition) => {
    const next = /^import\s+type\b/.test(definition.node.text) ? undefined : moduleOf(definition);
    return next !== undefined && dependsOn(next, other, seen);
  });
}

function specifier(file: SourceFile, from: SourceFile): string {
  const path = relative(dirname(file.path), from.path).replaceAll(sep, '/');
  if (!file.python) {
    const local = [file, from].flatMap(importsOf).find((each) => each.import!.module.startsWith('.'))?.import!.module;
    const isBare = local === undefined ? /\.tsx?$/.test(path) || isCommonJs(file) : !/\.[cm]?[jt]sx?$/.test(local);
    const ending = isBare ? '' : /\.[cm]?tsx?$/.test(local ?? '') ? '$&' : '.$1js';
    return (path.startsWith('.') ? path : `./${path}`).replace(/\.([cm]?)[jt]sx?$/, ending);
  }
  // An absolute name that works in another file works here too.
  const stem = /(\w+)(\/__init__)?\.py$/.exec(from.relativePath)?.[1] ?? '';
  const known = file.workspace
    .filesWith(stem)
    .flatMap(importsOf)
    .find(
      ({ node, import: source }) =>
        /^\w/.test(source!.module) && resolveModule(node.file.workspace, node.file, source!.module) === from,
    );
  if (known) return known.import!.module;
  const inPackage = file.workspace.file(join(dirname(file.path), '__init__.py')) !== undefined;
  const up = /^(\.\.\/)*/.exec(path)![0].length / 3;
  if (up && !inPackage) refuse(`${file.relativePath} cannot import ${from.relativePath}.`);
  return (
    (inPackage ? '.'.repeat(up + 1) : '') +
    path
      .slice(up * 3)
      .replace(/(\/__init__)?\.py$/, '')
      .replaceAll('/', '.')
  );
}

function importLine(file: SourceFile, name: string, module: string): string {
  const style = styleOf(file);
  if (style.python) return `from ${module} import ${name}`;
  const path = quoted(module, style);
  return (isCommonJs(file) ? `const { ${name} } = require(${path})` : `import { ${name} } from ${path}`) + style.end;
}

/** The import of a dependency, for another file. */
function copied({ node, target, import: source }: Definition, file: SourceFile): string {
  const { module, name } = source!;
  if (name === '*' || name === 'default') {
    if (statementOf(node).all('name').length > 2 || isCommonJs(file) !== isCommonJs(node.file)) {
      refuse(`${target.text} is not available in ${file.relativePath}.`);
    }
    return statementOf(node).text;
  }
  return importLine(
    file,
    name === target.text ? name : `${name}${isCommonJs(file) ? ':' : ' as'} ${target.text}`,
    module,
  );
}

function isExported({ node }: Definition): boolean {
  return /^export\s+(?!default)/.test(statementOf(node).text);
}

function isCommonJs(file: SourceFile): boolean {
  const isModule = file.root.children.some(({ type }) => type === 'import_statement' || type === 'export_statement');
  return !file.python && !isModule && /\brequire\(|\bexports\b/.test(file.text);
}
