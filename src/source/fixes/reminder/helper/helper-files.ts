// Adds the file with the helper's functions, or extends the one that a project has, and imports from it.
import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { realPath } from '../../../../system/paths';
import { addImport, importsOf, moduleName } from '../../../edit/imports';
import type { EditPlan } from '../../../edit/plan';
import { refuse } from '../../../edit/refusal';
import { workspaceOf } from '../../../semantic/workspace';
import { insertion } from '../../../syntax/change';
import { writerOf } from '../../../syntax/languages';
import { statementOf } from '../../../syntax/layout';
import { isKeyedHelper } from '../../../syntax/tags';
import type { SourceFile } from '../../../syntax/tree';
import { helperCode } from './helper-code';

/** It exists, or is about to. */
interface HelperFile {
  path: string;
  existing: SourceFile | undefined;
  /** The first file that imports it, whose style it has. */
  importer: SourceFile;
  names: Set<string>;
}

/** Collects which file uses which functions. */
export class HelperFiles {
  private readonly namesByFile = new Map<SourceFile, string[]>();

  use(file: SourceFile, names: string[]): void {
    this.namesByFile.set(file, [...(this.namesByFile.get(file) ?? []), ...names]);
  }

  addTo(plan: EditPlan): void {
    const helpers = new Set<HelperFile>();
    for (const [file, names] of this.namesByFile) {
      const helper = [...helpers].find((each) => canUse(file, each)) ?? helperFor(file);
      helpers.add(helper);
      for (const name of names) helper.names.add(name);
      const module = moduleOf(file, helper.path) ?? refuse(`${file.relativePath} cannot import a file beside it.`);
      addImport(plan, file, names.toSorted(), module);
    }
    for (const helper of helpers) write(plan, helper);
  }
}

/**
 * Whether a file can import this helper. It must be in the same package, since a package of a monorepo is shipped
 * alone.
 */
function canUse(
  file: SourceFile,
  { path, existing, importer }: Pick<HelperFile, 'path' | 'existing' | 'importer'>,
): boolean {
  return (
    writerOf(file).canImport(existing ?? importer) &&
    packageOf(path) === packageOf(effectivePathOf(file)) &&
    moduleOf(file, path) !== undefined
  );
}

function helperFor(importer: SourceFile): HelperFile {
  const workspace = workspaceOf(importer);
  const existing = workspace
    .helperFiles()
    .find((each) => !isKeyedHelper(each.text) && canUse(importer, { path: each.path, existing: each, importer }));
  const folder = dirname(effectivePathOf(importer));
  const isFree = (name: string): boolean =>
    !importer.language.moduleEndings.some(
      (ending) => existsSync(join(folder, name + ending)) || workspace.text(join(folder, name + ending)) !== undefined,
    );
  const name =
    ['reminders', 'prompt_reminders', 'cache_reminders'].find(isFree) ??
    refuse('There is no free name for the helper file.');
  return {
    path: existing?.path ?? join(folder, name + writerOf(importer).extension),
    existing,
    importer,
    names: new Set(),
  };
}

/**
 * The path from which a file's imports are looked up. For a symbolic link that is its target, unless Python imports the
 * link as a module.
 */
function effectivePathOf(file: SourceFile): string {
  const isLink = existsSync(file.path) && realPath(dirname(file.path)) !== dirname(realPath(file.path));
  const isImported =
    file.language.hasPackages &&
    workspaceOf(file)
      .filesWith(file.path.replace(/^.*[\\/]|\..*$/g, ''))
      .some((other) => other !== file);
  return isLink && !isImported ? realPath(file.path) : file.path;
}

function moduleOf(file: SourceFile, path: string): string | undefined {
  return moduleName(file, join(dirname(file.path), relative(dirname(effectivePathOf(file)), path)));
}

function packageOf(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return ['package.json', 'pyproject.toml'].some((name) => existsSync(join(folder, name))) ? folder : packageOf(folder);
}

function write(plan: EditPlan, { path, existing, importer, names }: HelperFile): void {
  const { header, imports, body } = helperCode(importer, [...names], existing);
  if (!existing)
    return plan.create(path, `${[header, imports.join('\n').trim(), body].filter(Boolean).join('\n\n')}\n`, importer);
  const last = importsOf(existing).at(-1);
  const lines = imports.filter(Boolean).join('\n');
  if (lines && last) plan.add(insertion(existing, statementOf(last.node).end, `\n${lines}`));
  else if (lines) plan.add(insertion(existing, Math.max(0, existing.text.search(/(?<=\n\r?\n)/)), `${lines}\n\n`));
  if (body) plan.add(insertion(existing, existing.text.trimEnd().length, writerOf(importer).gap + body));
}
