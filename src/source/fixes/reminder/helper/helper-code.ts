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

/** Written like `importer`. What `existing` defines already is left out. */
export function helperCode(importer: SourceFile, wanted: string[], existing?: SourceFile): HelperCode {
  const writer = writerOf(importer);
  const files = templatesFor(importer);
  const statements = files.flatMap(({ root }) => root.children);
  const byName = new Map(statements.flatMap((statement) => namesDefinedBy(statement).map((name) => [name, statement])));
  const known = new Set([
    ...(existing?.root.children.flatMap(namesDefinedBy) ?? []),
    ...(existing ? importsOf(existing).map(({ target }) => target.text) : []),
  ]);
  const imports = new Map<string, Definition>();
  const needed = new Set(wanted.filter((name) => !known.has(name)).flatMap((name) => byName.get(name) ?? []));
  for (const statement of needed) {
    for (const name of statement.all('name').filter(isTopLevel)) {
      const [definition] = bindingOf(name)?.definitions ?? [];
      const own = byName.get(name.text);
      if (known.has(name.text)) continue;
      if (definition?.import && !definition.import.module.startsWith('.')) imports.set(name.text, definition);
      else if (own) needed.add(own);
    }
  }

  // The shared constants come first, then what the user's code calls, then the shared functions.
  const [core] = files;
  const isShared = (statement: Node): boolean =>
    /function/.test((statement.child('declaration') ?? statement).type) &&
    !namesDefinedBy(statement).includes('reminder');
  const rank = (statement: Node): number => {
    if (statement.file !== core) return 1;
    return isShared(statement) ? 2 : 0;
  };
  const ported = statements
    .filter((statement) => needed.has(statement))
    .sort((a, b) => rank(a) - rank(b))
    .map((statement) => ({
      statement,
      code: writer.port(
        statement,
        namesDefinedBy(statement).some((name) => wanted.includes(name)),
      ),
    }))
    .filter(({ code }) => code);
  const code = ported
    .map(({ statement, code }, index) => gapBetween(ported[index - 1]?.statement, statement, writer) + code)
    .join('');
  const exports = writer.exportLines(wanted.filter((name) => !known.has(name)));
  return {
    header: core?.text.split('\n\n')[0] ?? '',
    imports: importLines([...imports.values()], writer),
    body: [code, exports.join('\n')].filter(Boolean).join('\n\n'),
  };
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
