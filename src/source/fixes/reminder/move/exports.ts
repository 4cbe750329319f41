// Makes a top-level name of one file usable in another.
import { addImport, importsOf, moduleName } from '../../../edit/imports';
import type { EditPlan } from '../../../edit/plan';
import { refuse } from '../../../edit/refusal';
import { resolveModule } from '../../../semantic/imports';
import { lookup } from '../../../semantic/scopes';
import { referentsOf } from '../../../semantic/symbols';
import { insertion } from '../../../syntax/change';
import { isPython } from '../../../syntax/file';
import { writerOf } from '../../../syntax/languages';
import { statementOf } from '../../../syntax/layout';
import { targetOf, valueOf } from '../../../syntax/shapes';
import type { SourceFile } from '../../../syntax/tree';

/** Collects the names that cross files, so that each is exported and imported once. */
export class CrossFileNames {
  private readonly imported = new Map<SourceFile, Map<string, SourceFile>>();

  /** How `importer` can spell a name of `home`. */
  spell(name: string, home: SourceFile, importer: SourceFile): string {
    if (home === importer) return name;
    if (!writerOf(importer).canImport(home) || importsFrom(home, importer) || isScript(home)) {
      refuse(`${importer.relativePath} cannot import from ${home.relativePath}.`);
    }
    const module = importsOf(importer).find(({ target }) =>
      referentsOf(target).some((referent) => referent.kind === 'module' && referent.file === home),
    );
    const names = this.imported.get(importer) ?? new Map<string, SourceFile>();
    this.imported.set(importer, names);
    const spelling = module ? `${module.target.text}.${name}` : name;
    names.set(spelling, home);
    return spelling;
  }

  addTo(plan: EditPlan): void {
    const exported = new Set<string>();
    for (const [importer, names] of this.imported) {
      for (const [spelling, home] of names) {
        const name = spelling.replace(/^.*\./, '');
        if (!exported.has(`${home.path} ${name}`)) addExport(plan, home, name);
        exported.add(`${home.path} ${name}`);
        if (name === spelling) addImport(plan, importer, [name], moduleFor(importer, home));
      }
    }
  }
}

/** What goes before a new top-level function that other files import. */
export function exportKeyword(file: SourceFile): string {
  return isEsModule(file) ? 'export ' : '';
}

function isEsModule(file: SourceFile): boolean {
  // Only CommonJS ends a module with lines of exports.
  return !isPython(file) && !writerOf(file).exportLines(['name']).length;
}

function addExport(plan: EditPlan, file: SourceFile, name: string): void {
  if (isPython(file)) return;
  const definition = lookup(name, file.root)?.definitions[0];
  if (isEsModule(file)) {
    const statement = definition && statementOf(definition.node);
    const isListed = new RegExp(`^export \\{[^}]*\\b${name}\\b`, 'm').test(file.text);
    if (statement && statement.type !== 'export_statement' && !isListed) {
      plan.add(insertion(file, statement.start, 'export '));
    }
    return;
  }
  const assignment = file.root.all('assignment').find((node) => targetOf(node)?.text === 'module.exports');
  const table = assignment && valueOf(assignment);
  if (table?.kind === 'object') {
    if (!table.children.some(({ text }) => text === name)) plan.append(table, name);
  } else if (!file.text.includes(`exports.${name} `)) {
    const [line] = writerOf(file).exportLines([name]);
    plan.add(insertion(file, file.text.trimEnd().length, `\n${table ? 'module.' : ''}${line}`));
  }
}

function importsFrom(importer: SourceFile, home: SourceFile): string | undefined {
  const modules = importsOf(importer).flatMap((definition) => definition.import?.module ?? []);
  return modules.find((module) => resolveModule(importer, module) === home);
}

function moduleFor(importer: SourceFile, home: SourceFile): string {
  const module = importsFrom(importer, home) ?? moduleName(importer, home.path);
  return module ?? refuse(`${importer.relativePath} cannot import from ${home.relativePath}.`);
}

/** Whether a file runs its chat loop at the top level, so that importing it would start the program again. */
function isScript({ root }: SourceFile): boolean {
  return root.children.some(({ kind, text }) => kind === 'loop' && /\b(input|await)\b/.test(text));
}
