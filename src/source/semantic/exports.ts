import { entriesOf, targetOf, valueOf } from '../syntax/shapes';
import type { Import, Node, SourceFile } from '../syntax/tree';
import { resolveModule } from './imports';
import { lookup, type Definition } from './scopes';

const MAX_EXPORTS_FOLLOWED = 200;

/** Follows an import through re-exports. It is returned as it is when it names a module or leaves the workspace. */
export function followImport(definition: Definition, seen = new Set<string>()): Definition[] {
  const found = definition.import && imported(definition.node.file, definition.import, seen);
  return found?.length ? found : [definition];
}

/** The definitions behind a name that a module exports. `seen` ends cycles of re-exports. */
export function exported(file: SourceFile, name: string, seen = new Set<string>()): Definition[] {
  const key = `${name} ${file.path}`;
  if (!file.grammar || seen.has(key) || seen.size > MAX_EXPORTS_FOLLOWED) return [];
  seen.add(key);
  if (!mayExport(file, name)) return [];
  const own = topLevel(file, name, seen);
  if (own.length) return own;
  for (const statement of file.root.children) {
    const found = exportedBy(statement, name, seen);
    if (found.length) return found;
  }
  return [];
}

function topLevel(file: SourceFile, name: string, seen: Set<string>): Definition[] {
  return (lookup(name, file.root)?.definitions ?? []).flatMap((each) => followImport(each, seen));
}

/** What a statement exports under a name that the file does not declare. */
function exportedBy(statement: Node, name: string, seen: Set<string>): Definition[] {
  const { file, children } = statement;
  const module = file.language.moduleIn(statement);
  const ofValue = (value: Node | undefined): Definition[] => {
    if (!value) return [];
    if (value.kind === 'name') return topLevel(file, value.text, seen);
    return [{ kind: 'value', target: value, node: statement, value, path: [] }];
  };
  if (statement.type !== 'export_statement') {
    // `from module import *`
    if (module && children.at(-1)?.type === 'wildcard_import') return imported(file, { module, name }, seen);
    return children[0]?.type === 'assignment_expression' ? ofValue(commonJsExport(children[0], name)) : [];
  }
  const clause = children.find((child) => child.type === 'export_clause');
  // `export { original as name }`, perhaps from another module
  const original = clause?.children.find((item) => item.children.at(-1)?.text === name)?.children[0]?.text;
  if (original) return module ? imported(file, { module, name: original }, seen) : topLevel(file, original, seen);
  // `export * from module`
  if (module && !clause) return imported(file, { module, name }, seen);
  const isDefault = name === 'default' && /^export\s+default\b/.test(statement.text);
  return isDefault ? ofValue(statement.child('value') ?? statement.child('declaration')) : [];
}

/** Spares files of types, and the many behind an `export *`, from being parsed. */
function mayExport({ text }: SourceFile, name: string): boolean {
  if (text.includes(`export interface ${name} `) && !text.includes(`class ${name}`) && !text.includes(`const ${name}`))
    return false;
  return name === 'default' || text.includes(name) || /\bexport \*|\bimport \*(?! as)/.test(text);
}

function imported(from: SourceFile, { module, name }: Import, seen: Set<string>): Definition[] {
  const file = name === '*' ? undefined : resolveModule(from, module);
  return file ? exported(file, name, seen) : [];
}

function commonJsExport(assignment: Node, name: string): Node | undefined {
  const target = targetOf(assignment)?.text.replace(/^module\./, '');
  const value = valueOf(assignment);
  if (target === `exports.${name}` || (target === 'exports' && name === 'default')) return value;
  return target === 'exports' && value ? entriesOf(value).find(({ key }) => key === name)?.value : undefined;
}
