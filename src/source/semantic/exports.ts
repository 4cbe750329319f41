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

/** The definitions behind a name that a module exports. */
export function exported(file: SourceFile, name: string, seen = new Set<string>()): Definition[] {
  const key = `${name} ${file.path}`;
  if (!file.grammar || seen.has(key) || seen.size > MAX_EXPORTS_FOLLOWED) return [];
  seen.add(key);
  if (!mayExport(file, name)) return [];
  const local = (localName: string): Definition[] =>
    (lookup(localName, file.root)?.definitions ?? []).flatMap((each) => followImport(each, seen));
  const expression = (node: Node, value: Node): Definition[] =>
    value.kind === 'name' ? local(value.text) : [{ kind: 'value', target: value, node, value, path: [] }];
  const own = local(name);
  if (own.length) return own;
  for (const statement of file.root.children) {
    const module = file.language.moduleIn(statement);
    let found: Definition[] = [];
    if (statement.type === 'export_statement') {
      const clause = statement.children.find((child) => child.type === 'export_clause');
      const original = clause?.children.find((item) => item.children.at(-1)?.text === name)?.children[0]?.text;
      const value = statement.child('value') ?? statement.child('declaration');
      if (module && (original || !clause)) found = imported(file, { module, name: original ?? name }, seen);
      else if (original) found = local(original);
      else if (name === 'default' && value && /^export\s+default\b/.test(statement.text)) {
        found = expression(statement, value);
      }
    } else if (module && statement.children.at(-1)?.type === 'wildcard_import') {
      found = imported(file, { module, name }, seen);
    } else if (statement.children[0]?.type === 'assignment_expression') {
      const value = commonJsExport(statement.children[0], name);
      if (value) found = expression(statement, value);
    }
    if (found.length) return found;
  }
  return [];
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
