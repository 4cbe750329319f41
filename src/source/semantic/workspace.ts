import { readFileSync, statSync } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { count } from '../../core/base/format';
import { Inputs } from '../memo';
import { isSupported } from '../syntax/file';
import { loadParser } from '../syntax/parser';
import { isHelper } from '../syntax/tags';
import { SourceFile, type Syntax } from '../syntax/tree';
import { Folder } from './folder';

export interface OpenOptions {
  /** The folder with the tree-sitter .wasm files. */
  grammars: string;
  signal?: AbortSignal;
  progress?(done: number, total: number): void;
}

const MAX_FILE_SIZE = 1_000_000;
const MAX_FILES = 30_000;
const FILES_AT_ONCE = 32;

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
  private readonly liftersByPath = new Map<string, SourceFile>();
  private readonly byWord = new Map<string, Set<string>>();
  private readonly sortedByWord = new Map<string, SourceFile[]>();
  private readonly byStem = new Map<string, Set<string>>();
  private readonly inputs = { paths: new Inputs(), words: new Inputs(), stems: new Inputs(), lists: new Inputs() };

  private constructor(private readonly syntax: Syntax) {}

  static async open(roots: string[], options: OpenOptions): Promise<Workspace> {
    const workspace = new Workspace(await loadParser(options.grammars));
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
    const paths = [...new Set([...files, ...strays, ...(await Promise.all(strays.map(liftersBeside))).flat()])].sort();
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

  /** An unsaved edit, a new file, or with `undefined` a deletion. Ignored and unsupported files are passed over. */
  update(file: string, text: string | undefined): void {
    if (this.covers(resolve(file))) this.set(resolve(file), text?.replace(/^\uFEFF/, ''));
  }

  /** Reads a file from disk again. */
  reload(file: string): void {
    if (this.covers(resolve(file))) this.update(file, read(file));
  }

  text(file: string): string | undefined {
    return (this.file(resolve(file)) ?? this.liftersByPath.get(resolve(file)))?.text;
  }

  file(path: string): SourceFile | undefined {
    this.inputs.paths.read(path);
    return this.byPath.get(path);
  }

  files(): SourceFile[] {
    this.inputs.lists.read('files');
    return [...this.byPath.values()];
  }

  /** The files that a fix has added to lift tagged text. They are no part of `files`, and count as a dependency. */
  lifters(): SourceFile[] {
    this.inputs.lists.read('lifters');
    return [...this.liftersByPath.values()];
  }

  /** The code files that hold a word, as a name or inside a string. */
  filesWith(word: string): readonly SourceFile[] {
    this.inputs.words.read(word);
    let files = this.sortedByWord.get(word);
    files ??= [...(this.byWord.get(word) ?? [])].sort().flatMap((path) => this.byPath.get(path) ?? []);
    this.sortedByWord.set(word, files);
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
    const root = this.folders.find((folder) => path.startsWith(folder.path + sep))?.path ?? dirname(path);
    const relativePath = relative(root, path).replaceAll(sep, '/');
    const given = text === undefined ? undefined : new SourceFile(path, relativePath, text, this.syntax);
    if (given) owners.set(given, this);
    const lifter = given?.grammar && isHelper(given.text) ? given : undefined;
    if (lifter || this.liftersByPath.has(path)) this.inputs.lists.change('lifters');
    put(this.liftersByPath, path, lifter);

    const file = given && !lifter && given.text.length <= MAX_FILE_SIZE && !isMinified(given) ? given : undefined;
    put(this.byPath, path, file);
    this.inputs.lists.change('files');
    this.inputs.paths.change(path);
    for (const word of wordsOf(old)) unlist(this.byWord, this.inputs.words, word, path);
    for (const word of wordsOf(file)) list(this.byWord, this.inputs.words, word, path);
    if (this.sortedByWord.size) for (const word of [...wordsOf(old), ...wordsOf(file)]) this.sortedByWord.delete(word);
    if (file && !old) list(this.byStem, this.inputs.stems, stemOf(path), path);
    if (old && !file) unlist(this.byStem, this.inputs.stems, stemOf(path), path);
  }
}

function put(files: Map<string, SourceFile>, path: string, file: SourceFile | undefined): void {
  if (file) files.set(path, file);
  else files.delete(path);
}

/** A file that is named alone, or reached by a link, has its lifter in a folder that is not read. */
async function liftersBeside(path: string): Promise<string[]> {
  const folder = dirname(await realpath(path));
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

/** Prompts have long lines too, but prose has a space every few characters. */
function isMinified({ grammar, text }: SourceFile): boolean {
  if (grammar !== 'tsx' || text.length < 5000) return false;
  return text.length / text.split('\n').length > 500 && text.length / text.split(' ').length > 12;
}

function wordsOf(file: SourceFile | undefined): Set<string> {
  return new Set(file?.grammar ? file.text.match(/[\p{L}_][\p{L}\d_]*/gu) : []);
}

function stemOf(path: string): string {
  const stem = basename(path).replace(/\..*/, '');
  return /^(index\.\w*[jt]sx?|__init__\.py)$/.test(basename(path)) ? basename(dirname(path)) : stem;
}

function list(index: Map<string, Set<string>>, inputs: Inputs, key: string, path: string): void {
  inputs.change(key);
  // A slice would keep the whole text of its file alive after an edit, so the key is a copy.
  if (!index.get(key)?.add(path)) index.set(Buffer.from(key).toString(), new Set([path]));
}

function unlist(index: Map<string, Set<string>>, inputs: Inputs, key: string, path: string): void {
  inputs.change(key);
  index.get(key)?.delete(path);
  if (index.get(key)?.size === 0) index.delete(key);
}
