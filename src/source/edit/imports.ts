// Imports a name in the way that the file's other imports are written.
import { basename } from 'node:path';
import { resolveModule, submoduleName } from '../semantic/imports';
import { definitionsIn, lookup, type Definition } from '../semantic/scopes';
import { workspaceOf } from '../semantic/workspace';
import { insertion } from '../syntax/change';
import { isPython } from '../syntax/file';
import { writerOf } from '../syntax/languages';
import type { LocalImport } from '../syntax/languages/writer';
import { endOfLine, indentOf, startsLine, startWithComments } from '../syntax/layout';
import type { Node, SourceFile } from '../syntax/tree';
import type { EditPlan } from './plan';
import { refuse } from './refusal';

/** So many of a file's importers are asked how they spell its module. */
const MAX_IMPORTERS = 20;

/** Imports the names that the file lacks. */
export function addImport(plan: EditPlan, file: SourceFile, names: string[], module: string): void {
  const isImported = (name: string): boolean => {
    const definition = lookup(name, file.root)?.definitions[0];
    if (definition && definition.import?.name !== name)
      refuse(`The name ${name} already means something else in ${file.relativePath}.`);
    return definition !== undefined;
  };
  const missing = [...new Set(names)].filter((name) => !isImported(name));
  if (!missing.length) return;
  const list = importsOf(file)
    .filter((each) => each.import?.module === module)
    .map(listAround)
    .find(Boolean);
  if (list) return addNames(plan, list, missing);

  const line = writerOf(file).importLine(missing, module);
  const imports = new Set(importsOf(file).map(({ node }) => node));
  const isImport = (statement: Node): boolean =>
    /import/.test(statement.type) || statement.children.some((child) => imports.has(child));
  const isPreamble = (statement: Node): boolean => isImport(statement) || statement.children[0]?.kind === 'string';
  const statements = file.root.children;
  const firstCode = statements.findIndex((statement) => !isPreamble(statement));
  const last = statements[firstCode - 1];
  const [first] = statements;
  const section = sectionOf(file, module);
  const peers = statements.slice(0, firstCode).filter((each) => sectionOf(file, moduleOf(each)) === section);
  const isSorted = peers.every((each, index) => moduleOf(each) >= moduleOf(peers[index - 1]));
  const next = isSorted && section !== 'dependency' ? peers.find((each) => moduleOf(each) > module) : undefined;
  if (next && next !== first) return plan.add(insertion(file, startWithComments(next), `${line}\n`));
  if (!last) return plan.add(insertion(file, first ? startWithComments(first) : 0, `${line}\n\n`));
  // Python's import sorters put a blank line between the sections.
  const startsSection = !isImport(last) || (isPython(file) && sectionOf(file, moduleOf(last)) !== section);
  plan.add(insertion(file, endOfLine(last) ?? last.end, `${startsSection ? '\n\n' : '\n'}${line}`));
}

/** The module that a statement imports from, or an empty string. */
function moduleOf(statement: Node | undefined): string {
  return (statement && (statement.file.language.moduleIn(statement) ?? statement.child('name')?.text)) ?? '';
}

function sectionOf(file: SourceFile, module: string): 'relative' | 'own' | 'dependency' {
  if (module.startsWith('.')) return 'relative';
  // The helper file may be new.
  return /reminders$/.test(module) || (module && resolveModule(file, module)) ? 'own' : 'dependency';
}

/** Names that are in alphabetical order stay so. */
function addNames(plan: EditPlan, list: Node, names: string[]): void {
  const items = list.children.filter(({ field }) => field !== 'module_name');
  const isBefore = (a: string, b: string): boolean =>
    a.replace(/^type /, '').localeCompare(b.replace(/^type /, ''), 'en') < 0;
  const isSorted = items.every((item, index) => !isBefore(item.text, items[index - 1]?.text ?? ''));
  const last: string[] = [];
  for (const name of names.toSorted()) {
    const next = isSorted ? items.find(({ text }) => isBefore(name, text)) : undefined;
    if (next) plan.add(insertion(list.file, next.start, `${name},${startsLine(next) ? `\n${indentOf(next)}` : ' '}`));
    else last.push(name);
  }
  if (last.length) plan.append(list, last.join(', '));
}

/** The name under which a file can import another of the project. Undefined if it has none. */
export function moduleName(file: SourceFile, path: string): string | undefined {
  const stem = basename(file.path).replace(/\..*/, '');
  const importers = workspaceOf(file)
    .filesWith(stem)
    .filter((each) => each !== file && !each.isTest && each.language === file.language);
  const known = [
    ...localImportsOf(file),
    ...importers
      .slice(0, MAX_IMPORTERS)
      .flatMap(localImportsOf)
      .filter(({ to }) => to === file),
  ];
  return writerOf(file).moduleName(path, known);
}

export function importsOf(file: SourceFile): Definition[] {
  return file.root.children
    .flatMap((statement) => (/declaration$/.test(statement.type) ? statement.children : [statement]))
    .filter((node) => node.kind !== 'function' && node.kind !== 'class')
    .flatMap((node) => definitionsIn(node))
    .filter((definition) => definition.import);
}

function localImportsOf(from: SourceFile): LocalImport[] {
  const imports: LocalImport[] = [];
  for (const { import: source } of importsOf(from)) {
    if (!source) continue;
    const modules = [source.module];
    if (from.language.hasPackages) modules.push(submoduleName(source.module, source.name));
    const module = modules.find((name) => resolveModule(from, name));
    const to = module && resolveModule(from, module);
    if (module && to) imports.push({ from, module, to });
  }
  return imports;
}

/** The list of names that an import is part of, if one more can join it. */
function listAround({ node, target }: Definition): Node | undefined {
  if (node.type === 'import_from_statement') return node;
  if (/^import\s+type\b/.test(node.text)) return undefined;
  return target.closest(({ type }) => type === 'named_imports' || type === 'object_pattern');
}
