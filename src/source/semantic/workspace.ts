import { readFileSync, statSync } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { count } from '../../core/base/format';
import { isInside, pathFrom, realPath } from '../../system/paths';
import { Inputs } from '../memo';
import { isSupported } from '../syntax/file';
import { loadParser, syntax } from '../syntax/parser';
import { isHelper } from '../syntax/tags';
import { SourceFile } from '../syntax/tree';
import { Word } from '../syntax/word-filter';
import { Folder } from './folder';

export interface OpenOptions {
  /** The folder with the tree-sitter .wasm files. */
  grammars: string;
  /** No traffic will be blamed, so only the files that can matter to lint are searched for prompts. */
  isLintOnly?: boolean;
  signal?: AbortSignal;
  progress?(done: number, total: number): void;
}

const MAX_FILE_SIZE = 1_000_000;
const MAX_FILES = 30_000;
const FILES_AT_ONCE = 32;
/** In characters: a minified file is long, and on average has this many for each line and for each space. */
const MINIFIED = { leastLength: 5000, perLine: 500, perSpace: 12 };

const owners = new WeakMap<SourceFile, Workspace>();

/** A syntax tree knows nothing of other files. This is the way from one to its workspace. */
export function workspaceOf(file: SourceFile): Workspace {
  const workspace = owners.get(file);
  if (!workspace) throw new Error(`${file.relativePath} is in no workspace.`);
  return workspace;
}

/** The source files and prompt templates under some roots, with unsaved edits. Texts have no byte order mark. */
export class Workspace {
  private readonly folders: Folder[] = [];
  private readonly singleFiles = new Set<string>();
  private readonly byPath = new Map<string, SourceFile>();
  private readonly helpersByPath = new Map<string, SourceFile>();
  /** The words that have been searched for. */
  private readonly byWord = new Map<string, { word: Word; files: SourceFile[] }>();
  private readonly byStem = new Map<string, Set<string>>();
  private readonly inputs = { paths: new Inputs(), words: new Inputs(), stems: new Inputs(), lists: new Inputs() };

  private constructor(
    private readonly grammars: string,
    readonly isLintOnly: boolean,
  ) {}

  static async open(roots: string[], options: OpenOptions): Promise<Workspace> {
    const workspace = await Workspace.read(roots, options);
    await workspace.loadParser();
    return workspace;
  }

  /** Like `open`, but no file can be parsed until `loadParser` is called. */
  static async read(roots: string[], options: OpenOptions): Promise<Workspace> {
    const workspace = new Workspace(options.grammars, options.isLintOnly ?? false);
    for (const root of roots.map((path) => resolve(path))) {
      if ((await stat(root)).isDirectory()) workspace.folders.push(new Folder(root));
      else if (isSupported(root)) workspace.singleFiles.add(root);
    }
    const listed = await Promise.all(workspace.folders.map((folder) => folder.list(options.signal)));
    const files = new Set(listed.flatMap((listing) => listing.files));
    const strays = [...workspace.singleFiles];
    for (const link of listed.flatMap((listing) => listing.links)) {
      // A file and a link to it are one file.
      if (!files.has(link.target)) strays.push(link.path);
    }
    const paths = [...new Set([...files, ...strays, ...(await Promise.all(strays.map(helpersBeside))).flat()])].sort();
    if (paths.length > MAX_FILES) {
      const cure = 'Name a subfolder, or list folders to leave out in .cacheblameignore.';
      throw new Error(`The source has ${count(paths.length)} files, and at most ${count(MAX_FILES)} are read. ${cure}`);
    }
    for (let done = 0; done < paths.length; done += FILES_AT_ONCE) {
      options.signal?.throwIfAborted();
      const batch = paths.slice(done, done + FILES_AT_ONCE);
      for (const path of batch) workspace.set(path, read(path));
      await setImmediate();
      options.progress?.(done + batch.length, paths.length);
    }
    return workspace;
  }

  loadParser(): Promise<void> {
    return loadParser(this.grammars);
  }

  /** An unsaved edit, a new file, or with `undefined` a deletion. Ignored and unsupported files are passed over. */
  update(file: string, text: string | undefined): void {
    if (this.covers(resolve(file))) this.set(resolve(file), text?.replace(/^\uFEFF/, ''));
  }

  /** Reads a file from disk again. */
  reload(file: string): void {
    if (this.covers(resolve(file))) this.update(file, read(file));
  }

  text(file: string): string | undefined {
    return (this.file(resolve(file)) ?? this.helpersByPath.get(resolve(file)))?.text;
  }

  file(path: string): SourceFile | undefined {
    this.inputs.paths.read(path);
    return this.byPath.get(path);
  }

  files(): SourceFile[] {
    this.inputs.lists.read('files');
    return [...this.byPath.values()];
  }

  /** The code files, but for tests, whose text passes a quick test. It spares the others from being parsed. */
  codeMatching(pattern: RegExp): SourceFile[] {
    return this.files().filter((file) => file.grammar && !file.isTest && pattern.test(file.text));
  }

  /** The files that a fix has added to move tagged text. They are no part of `files`, and count as a dependency. */
  helperFiles(): SourceFile[] {
    this.inputs.lists.read('helpers');
    return [...this.helpersByPath.values()];
  }

  /** The code files that hold a word, as a name or inside a string. */
  filesWith(text: string): readonly SourceFile[] {
    this.inputs.words.read(text);
    const known = this.byWord.get(text);
    if (known) return known.files;
    // A slice would keep the whole text of its file alive after an edit.
    const word = new Word(Buffer.from(text).toString());
    const files: SourceFile[] = [];
    for (const file of this.byPath.values()) if (file.holds(word)) files.push(file);
    files.sort((a, b) => (a.path < b.path ? -1 : 1));
    this.byWord.set(word.text, { word, files });
    return files;
  }

  /** The paths of the files with this name before its first dot. An `index` or `__init__` has its folder's name. */
  pathsNamed(stem: string): string[] {
    this.inputs.stems.read(stem);
    return [...(this.byStem.get(stem) ?? [])].sort();
  }

  private covers(path: string): boolean {
    return (
      this.text(path) !== undefined ||
      this.singleFiles.has(path) ||
      this.folders.some((folder) => folder.includes(path))
    );
  }

  /** Like `update`, for a file that belongs to the workspace wherever it lies. */
  set(path: string, text: string | undefined): void {
    if (this.text(path) === text) return;
    const old = this.byPath.get(path);
    const root = this.folders.find((folder) => isInside(path, folder.path))?.path ?? dirname(path);
    const relativePath = pathFrom(root, path);
    const given = text === undefined ? undefined : new SourceFile(path, relativePath, text, syntax);
    if (given) owners.set(given, this);
    const helper = given?.grammar && isHelper(given.text) ? given : undefined;
    if (helper || this.helpersByPath.has(path)) this.inputs.lists.change('helpers');
    put(this.helpersByPath, path, helper);

    const file = given && !helper && given.text.length <= MAX_FILE_SIZE && !isMinified(given) ? given : undefined;
    put(this.byPath, path, file);
    this.inputs.lists.change('files');
    this.inputs.paths.change(path);
    for (const { word } of this.byWord.values()) {
      if (!old?.holds(word) && !file?.holds(word)) continue;
      this.byWord.delete(word.text);
      this.inputs.words.change(word.text);
    }
    if (Boolean(file) !== Boolean(old)) this.listStem(path, file !== undefined);
  }

  private listStem(path: string, exists: boolean): void {
    const stem = stemOf(path);
    const paths = this.byStem.get(stem) ?? new Set();
    if (exists) paths.add(path);
    else paths.delete(path);
    this.byStem.set(stem, paths);
    this.inputs.stems.change(stem);
  }
}

function put(files: Map<string, SourceFile>, path: string, file: SourceFile | undefined): void {
  if (file) files.set(path, file);
  else files.delete(path);
}

/** A file that is named alone, or reached by a link, has its helper file in a folder that is not read. */
async function helpersBeside(path: string): Promise<string[]> {
  const folder = dirname(realPath(path));
  const names = (await readdir(folder)).filter((name) => /reminders\d*\.\w+$/.test(name));
  return names.map((name) => join(folder, name)).filter((path) => isHelper(read(path) ?? ''));
}

/** A file that vanished or cannot be read is passed over, like one that is too large. */
function read(path: string): string | undefined {
  try {
    return statSync(path).size > MAX_FILE_SIZE ? undefined : new TextDecoder().decode(readFileSync(path));
  } catch {
    return undefined;
  }
}

/** Whether a script is minified. Long lines are not enough, since prompts have those too, but with many spaces. */
function isMinified({ grammar, text }: SourceFile): boolean {
  if (grammar !== 'tsx' || text.length < MINIFIED.leastLength) return false;
  return (
    text.length / text.split('\n').length > MINIFIED.perLine && text.length / text.split(' ').length > MINIFIED.perSpace
  );
}

function stemOf(path: string): string {
  const stem = basename(path).replace(/\..*/, '');
  return /^(index\.\w*[jt]sx?|__init__\.py)$/.test(basename(path)) ? basename(dirname(path)) : stem;
}
