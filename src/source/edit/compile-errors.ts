// What would keep a file from compiling. The parser alone accepts more than JavaScript does.
import { extname } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { isPython } from '../syntax/file';
import type { Node, SourceFile } from '../syntax/tree';

const TYPE_SYNTAX =
  /^(?:type_(?:annotation|arguments|parameters|alias_declaration)|interface_declaration|as_expression)$/;

/** A count, to compare a file before and after an edit. */
export function errorsIn(file: SourceFile): number {
  if (isPython(file)) return file.tree.errors.length;
  if (file.grammar) return file.tree.errors.length + redeclarationsIn(file);
  return /^\.ya?ml$/.test(extname(file.path)) ? parseAllDocuments(file.text).flatMap(({ errors }) => errors).length : 0;
}

/** JavaScript is parsed with TypeScript's grammar. */
export function hasStrayTypes(file: SourceFile): boolean {
  if (!/\.(?:[cm]?js|jsx)$/i.test(file.path)) return false;
  let isFound = false;
  file.root.walk((node) => {
    if (TYPE_SYNTAX.test(node.type)) isFound = true;
    return !isFound;
  });
  return isFound;
}

function redeclarationsIn(file: SourceFile): number {
  const names = file.root.children.flatMap(namesDeclaredBy);
  return names.length - new Set(names).size;
}

function namesDeclaredBy(statement: Node): string[] {
  const declaration = statement.child('declaration') ?? statement;
  if (!/^(?:lexical|function|class)_declaration$/.test(declaration.type)) return [];
  const named = declaration.type === 'lexical_declaration' ? declaration.children : [declaration];
  return named.map((node) => node.child('name')?.text).filter((name) => name !== undefined);
}
