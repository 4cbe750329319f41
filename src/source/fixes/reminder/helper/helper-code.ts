// Puts together the code of the helper file: the functions that are asked for, and what they need.
import { importsOf } from '../../../edit/imports';
import { bindingOf, definitionsIn, type Definition } from '../../../semantic/scopes';
import { writerOf } from '../../../syntax/languages';
import type { Writer } from '../../../syntax/languages/writer';
import { startWithComments } from '../../../syntax/layout';
import type { Node, SourceFile } from '../../../syntax/tree';
import { TEMPLATES } from './templates';

export interface HelperCode {
  /** The comment that opens the file. */
  header: string;
  imports: string[];
  body: string;
}

const parsed = new Map<string, SourceFile[]>();

/** In the style of the file that imports it. What `existing` defines already is left out. */
export function helperCode(importer: SourceFile, wanted: string[], existing?: SourceFile): HelperCode {
  const writer = writerOf(importer);
  const files = templatesFor(importer);
  const known = new Set([
    ...(existing?.root.children.flatMap(namesDefinedBy) ?? []),
    ...(existing ? importsOf(existing).map(({ target }) => target.text) : []),
  ]);
  const missing = wanted.filter((name) => !known.has(name));
  const { statements, imports } = neededFor(missing, files, known);

  const [core] = files;
  let code = '';
  let previous: Node | undefined;
  for (const statement of inReadingOrder(statements, core)) {
    const isExported = namesDefinedBy(statement).some((name) => wanted.includes(name));
    const ported = writer.port(statement, isExported);
    // A type has no code in JavaScript.
    if (!ported) continue;
    code += gapBetween(previous, statement, writer) + ported;
    previous = statement;
  }
  return {
    header: core?.text.split('\n\n')[0] ?? '',
    imports: importLines(imports, writer),
    body: [code, writer.exportLines(missing).join('\n')].filter(Boolean).join('\n\n'),
  };
}

/** The statements of the templates that define these names or what those use, and the imports of dependencies. */
function neededFor(
  names: string[],
  files: SourceFile[],
  known: Set<string>,
): { statements: Node[]; imports: Definition[] } {
  const all = files.flatMap(({ root }) => root.children);
  const byName = new Map(all.flatMap((statement) => namesDefinedBy(statement).map((name) => [name, statement])));
  const imports = new Map<string, Definition>();
  // A set's loop also visits what is added on the way.
  const needed = new Set(names.map((name) => byName.get(name)).filter((statement) => statement !== undefined));
  for (const statement of needed) {
    for (const name of statement.all('name')) {
      if (!isTopLevel(name) || known.has(name.text)) continue;
      const [definition] = bindingOf(name)?.definitions ?? [];
      const own = byName.get(name.text);
      if (definition?.import && !definition.import.module.startsWith('.')) imports.set(name.text, definition);
      else if (own) needed.add(own);
    }
  }
  return { statements: all.filter((statement) => needed.has(statement)), imports: [...imports.values()] };
}

/** The shared constants and `reminder` come first, then what the user's code calls, then the shared functions. */
function inReadingOrder(statements: Node[], core: SourceFile | undefined): Node[] {
  const isSharedFunction = (statement: Node): boolean =>
    statement.file === core &&
    /function/.test((statement.child('declaration') ?? statement).type) &&
    !namesDefinedBy(statement).includes('reminder');
  // Those of the core are the first already.
  return [...statements.filter((statement) => !isSharedFunction(statement)), ...statements.filter(isSharedFunction)];
}

function templatesFor(importer: SourceFile): SourceFile[] {
  const { extension, texts } = TEMPLATES[writerOf(importer).language];
  const files = parsed.get(extension) ?? texts.map((text) => importer.other(`template${extension}`, text));
  parsed.set(extension, files);
  return files;
}

function namesDefinedBy(statement: Node): string[] {
  const declaration = statement.child('declaration') ?? statement.child('definition') ?? statement;
  const name = declaration.child('name');
  if (/^import/.test(statement.type)) return [];
  return name
    ? [name.text]
    : declaration.children
        .flatMap(definitionsIn)
        .filter(({ kind }) => kind === 'value')
        .map(({ target }) => target.text);
}

function isTopLevel(name: Node): boolean {
  const binding = bindingOf(name);
  return binding ? binding.scope === name.file.root : name.type === 'type_identifier';
}

function gapBetween(previous: Node | undefined, statement: Node, writer: Writer): string {
  if (!previous) return '';
  const between =
    previous.file === statement.file ? statement.file.text.slice(previous.end, startWithComments(statement)) : '';
  return /^\n+$/.test(between) ? between : writer.gap;
}

function importLines(definitions: Definition[], writer: Writer): string[] {
  const isType = ({ node }: Definition): boolean => /^import type\b/.test(node.text);
  const used = definitions.filter((each) => writer.language !== 'javascript' || !isType(each));
  const modules = [...new Set(used.map((each) => each.import?.module ?? ''))];
  const lines = modules.map((module) => {
    const own = used.filter((each) => each.import?.module === module);
    const names = own.map((each) => (isType(each) ? 'type ' : '') + each.target.text).sort();
    const whole = own.find((each) => each.import?.name === '*');
    if (own.every(isType))
      return writer.importLine(names, module).replaceAll('type ', '').replace('import', 'import type');
    return whole?.node.text ?? writer.importLine(names, module);
  });
  return writer.sortedImports(lines);
}
