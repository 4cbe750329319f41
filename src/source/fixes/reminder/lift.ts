// Attaches the lifting functions to requests, and adds or extends the file that holds them.
import { randomInt } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { once } from '../../../core/base/memoise';
import { addImport, importsOf, moduleName } from '../../edit/imports';
import { addToListOption } from '../../edit/options';
import type { Plan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import { hookedAt } from '../../frameworks/framework';
import { liftersIn } from '../../prompt/lifted';
import { workspaceOf, type Workspace } from '../../semantic/workspace';
import { insertion, parenthesesFor, replacement, wrapping } from '../../syntax/change';
import { writerOf } from '../../syntax/languages';
import { statementOf } from '../../syntax/layout';
import { keyIn } from '../../syntax/tags';
import type { SourceFile } from '../../syntax/tree';
import { lifterCode } from './lifter-code';
import type { Placed } from './placement';

/** A file with lifting code, which exists or is about to. */
interface Lifter {
  path: string;
  existing: SourceFile | undefined;
  /** The first file that imports it, whose style it has. */
  user: SourceFile;
  names: Set<string>;
}

const KEY_LENGTH = 6;

export function keyOf(workspace: Workspace): string {
  return workspace.lifters().map(({ text }) => keyIn(text))[0] ?? newKey(workspace);
}

/** It starts with a letter, and is the same for all fixes that are on offer at one time. */
const newKey = once<Workspace, string>(() => randomInt(10 * 36 ** (KEY_LENGTH - 1), 36 ** KEY_LENGTH).toString(36));

export function addLifts(plan: Plan, exits: Placed[], key: string): void {
  const lifters: Lifter[] = [];
  const namesByFile = new Map<SourceFile, string[]>();
  for (const exit of exits) {
    const { file } = hookedAt(exit.lifting.hook);
    const names = attach(plan, exit);
    if (names.length) namesByFile.set(file, [...(namesByFile.get(file) ?? []), ...names]);
  }
  for (const [file, names] of namesByFile) {
    const lifter = lifters.find((each) => canUse(file, each)) ?? lifterFor(file);
    if (!lifters.includes(lifter)) lifters.push(lifter);
    for (const name of names) lifter.names.add(name);
    addImport(
      plan,
      file,
      names,
      moduleOf(file, lifter.path) ?? refuse(`${file.relativePath} cannot import a file beside it.`),
    );
  }
  for (const lifter of lifters) write(plan, lifter, key);
}

/** Returns the names that the new code uses. */
function attach(plan: Plan, { request, lifting, name, placement, history }: Placed): string[] {
  const { hook } = lifting;
  const writer = writerOf(hookedAt(hook).file);
  const fn = writer.name(name);
  const present = liftersIn(request);
  if (present.length) {
    // Text that must not reach the browser joins a clock that may.
    const stored = present.find(({ text }) => text === writer.name(lifting.stored ?? ''));
    if (!stored || placement === 'stored' || lifting.storage !== 'browser') return [];
    plan.add(replacement(stored, fn));
    return [fn];
  }
  switch (hook.kind) {
    case 'options':
      plan.add(
        ...(writer.wrapOptions(hook.call, hook.position, fn, history?.text) ??
          refuse('The arguments of the request are spread from a list.')),
      );
      return [fn];
    case 'record':
      plan.add(...wrapping(hook.node, ...writer.withOptions(fn, history?.text)));
      return [fn];
    case 'pipe': {
      const [[before, after], [open, close]] = [
        writer.pipe(fn),
        hook.node.operator === '|' ? ['', ''] : parenthesesFor(hook.node),
      ];
      plan.add(...wrapping(hook.node, before + open, close + after));
      return [fn];
    }
    case 'list': {
      const adapter = hook.adapter && writer.name(hook.adapter);
      addToListOption(plan, hook.call, hook.option, adapter ? `${adapter}(${fn})` : fn);
      return adapter ? [adapter, fn] : [fn];
    }
    case 'value': {
      const [first, adapter] = [hook.first, hook.adapter].map((each) => each && writer.name(each));
      if (adapter) plan.add(...wrapping(hook.node, `${adapter}(`, `, ${fn})`));
      else plan.add(...wrapping(hook.node, first ? `${fn}(${first}(` : `${fn}(`, first ? '))' : ')'));
      return [fn, first, adapter].filter((each) => typeof each === 'string');
    }
  }
}

/** A package of a monorepo is built and shipped alone, so it gets a file of its own. */
function canUse(file: SourceFile, { path, existing, user }: Pick<Lifter, 'path' | 'existing' | 'user'>): boolean {
  return (
    writerOf(file).canImport(existing ?? user) &&
    packageOf(path) === packageOf(homeOf(file)) &&
    moduleOf(file, path) !== undefined
  );
}

function lifterFor(user: SourceFile): Lifter {
  const workspace = workspaceOf(user);
  const existing = workspace.lifters().find((each) => canUse(user, { path: each.path, existing: each, user }));
  const folder = dirname(homeOf(user));
  const isFree = (name: string): boolean =>
    !user.language.moduleEndings.some(
      (ending) => existsSync(join(folder, name + ending)) || workspace.text(join(folder, name + ending)) !== undefined,
    );
  const name =
    ['reminders', 'prompt_reminders', 'cache_reminders'].find(isFree) ??
    refuse('There is no free name for the lifting code.');
  return { path: existing?.path ?? join(folder, name + writerOf(user).extension), existing, user, names: new Set() };
}

/** Where a file's imports are looked up from. For a link that is its target, unless it is found on a search path. */
function homeOf(file: SourceFile): string {
  const isLink = existsSync(file.path) && realpathSync(dirname(file.path)) !== dirname(realpathSync(file.path));
  const isImported =
    file.language.hasPackages &&
    workspaceOf(file)
      .filesWith(file.path.replace(/^.*[\\/]|\..*$/g, ''))
      .some((other) => other !== file);
  return isLink && !isImported ? realpathSync(file.path) : file.path;
}

function moduleOf(file: SourceFile, path: string): string | undefined {
  return moduleName(file, join(dirname(file.path), relative(dirname(homeOf(file)), path)));
}

function packageOf(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return ['package.json', 'pyproject.toml'].some((name) => existsSync(join(folder, name))) ? folder : packageOf(folder);
}

function write(plan: Plan, { path, existing, user, names }: Lifter, key: string): void {
  const { header, imports, body } = lifterCode(user, [...names], key, existing);
  if (!existing)
    return plan.create(path, `${[header, imports.join('\n').trim(), body].filter(Boolean).join('\n\n')}\n`, user);
  const last = importsOf(existing).at(-1);
  const lines = imports.filter(Boolean).join('\n');
  if (lines && last) plan.add(insertion(existing, statementOf(last.node).end, `\n${lines}`));
  else if (lines) plan.add(insertion(existing, Math.max(0, existing.text.search(/(?<=\n\r?\n)/)), `${lines}\n\n`));
  if (body) plan.add(insertion(existing, existing.text.trimEnd().length, writerOf(user).gap + body));
}
