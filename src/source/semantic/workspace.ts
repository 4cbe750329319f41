import { readFile, stat } from 'node:fs/promises';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { count } from '../../core/format';
import { isSupported, SourceFile } from '../syntax/file';
import { Folder } from './folder';
import { Inputs } from '../memo';
import { Symbols } from './symbols';
import { loadParser, type Parse } from '../syntax/parser';

export interface OpenOptions {
  /** The folder with the tree-sitter .wasm files. */
  grammars: string;
  signal?: AbortSignal;
  progress?(done: number, total: number): void;
}

const MAX_FILE_SIZE = 1_000_000;
const MAX_FILES = 30_000;
const FILES_AT_ONCE = 32;

/** The source files and prompt templates under some roots, with unsaved edits. Texts have no byte order mark. */
export class Workspace {
  readonly symbols: Symbols = new Symbols(this);
  private readonly folders: Folder[] = [];
  private readonly singleFiles = new Set<string>();
  private readonly byPath = new Map<string, SourceFile>();
  private readonly byWord = new Map<string, Set<string>>();
  private readonly byStem = new Map<string, Set<string>>();
  private readonly inputs = { paths: new Inputs(), words: new Inputs(), stems: new Inputs() };

  private constructor(readonly parse: Parse) {}

  static async open(roots: string[], options: OpenOptions): Promise<Workspace> {
    const workspace = new Workspace(await loadParser(options.grammars));
    for (const root of roots.map((path) => resolve(path))) {
      if ((await stat(root)).isDirectory()) workspace.folders.push(new Folder(root));
      else if (isSupported(root)) workspace.singleFiles.add(root);
    }
    const listed = await Promise.all(workspace.folders.map((folder) => folder.list(options.signal)));
    const paths = [...new Set([...workspace.singleFiles, ...listed.flat()])].sort();
    if (paths.length > MAX_FILES) {
      const cure = 'Name a subfolder, or list folders to leave out in .cacheblameignore.';
      throw new Error(`The source has ${count(paths.length)} files, and at most ${count(MAX_FILES)} are read. ${cure}`);
    }
    for (let done = 0; done < paths.length; done += FILES_AT_ONCE) {
      options.signal?.throwIfAborted();
      const batch = paths.slice(done, done + FILES_AT_ONCE);
      (await Promise.all(batch.map(read))).forEach((text, index) => workspace.set(batch[index]!, text));
      options.progress?.(done + batch.length, paths.length);
    }
    return workspace;
  }

  /** An unsaved edit, a new file, or with `undefined` a deletion. Ignored and unsupported files are passed over. */
  update(file: string, text: string | undefined): void {
    if (this.covers(resolve(file))) this.set(resolve(file), text?.replace(/^\uFEFF/, ''));
  }

  /** Reads a file from disk again. */
  async reload(file: string): Promise<void> {
    if (this.covers(resolve(file))) this.update(file, await read(file));
  }

  text(file: string): string | undefined {
    return this.file(resolve(file))?.text;
  }

  file(path: string): SourceFile | undefined {
    this.inputs.paths.read(path);
    return this.byPath.get(path);
  }

  /** Every file. Not for use inside a `memo`, which would not notice a change. */
  files(): SourceFile[] {
    return [...this.byPath.values()];
  }

  /** The code files that hold a word, as a name or inside a string. */
  filesWith(word: string): SourceFile[] {
    this.inputs.words.read(word);
    return [...(this.byWord.get(word) ?? [])].sort().map((path) => this.byPath.get(path)!);
  }

  /** The paths of the files with this name before its first dot. An `index` or `__init__` has its folder's name. */
  pathsNamed(stem: string): string[] {
    this.inputs.stems.read(stem);
    return [...(this.byStem.get(stem) ?? [])].sort();
  }

  private covers(path: string): boolean {
    return this.byPath.has(path) || this.singleFiles.has(path) || this.folders.some((folder) => folder.includes(path));
  }

  private set(path: string, text: string | undefined): void {
    const old = this.byPath.get(path);
    if (old?.text === text) return;
    const root = this.folders.find((folder) => path.startsWith(folder.path + sep))?.path ?? dirname(path);
    const relativePath = relative(root, path).replaceAll(sep, '/');
    let file = text === undefined ? undefined : new SourceFile(path, relativePath, text, this);
    if (file && (file.text.length > MAX_FILE_SIZE || isMinified(file))) file = undefined;
    if (file) this.byPath.set(path, file);
    else this.byPath.delete(path);
    this.inputs.paths.change(path);
    for (const word of wordsOf(old)) unlist(this.byWord, this.inputs.words, word, path);
    for (const word of wordsOf(file)) list(this.byWord, this.inputs.words, word, path);
    if (!old !== !file) (file ? list : unlist)(this.byStem, this.inputs.stems, stemOf(path), path);
  }
}

/** A file that vanished or cannot be read is passed over, like one that is too large. */
async function read(path: string): Promise<string | undefined> {
  try {
    return (await stat(path)).size > MAX_FILE_SIZE ? undefined : new TextDecoder().decode(await readFile(path));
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
  const stem = basename(path).split('.')[0]!;
  return /^(index\.\w*[jt]sx?|__init__\.py)$/.test(basename(path)) ? basename(dirname(path)) : stem;
}

function list(index: Map<string, Set<string>>, inputs: Inputs, key: string, path: string): void {
  inputs.change(key);
  // A slice would keep the whole text of its file alive after an edit, so the key is a copy.
  if (!index.get(key)?.add(path)) index.set(Buffer.from(key).toString(), new Set([path]));
}

function unlist(index: Map<string, Set<string>>, inputs: Inputs, key: string, path: string): void {
  inputs.change(key);
  if (index.get(key)?.delete(path) && !index.get(key)?.size) index.delete(key);
}
