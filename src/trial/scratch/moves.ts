// Settings, commands, prompts and tool calls all name folders. In a trial they must name the copies.
import { sep } from 'node:path';
import { escapeForPattern } from '../../core/base/pattern';

export interface Move {
  from: string;
  to: string;
}

/** A Windows path is also written with slashes, in JSON with two backslashes, and in any letter case. */
const IS_WINDOWS = sep === '\\';
const SEPARATORS = IS_WINDOWS ? ['\\', '\\\\', '/'] : ['/'];
/** The steps behind a folder. One may hold a space if another follows it. */
const WINDOWS_STEPS = String.raw`(?:\\+[^\\/:*?"<>|\n]+(?=\\))*(?:\\+[^\\/:*?"<>|\s]+)?`;

/** Rewrites the paths under some folders as paths under others. */
export class Moves {
  private readonly targets = new Map<string, string>();
  private readonly pattern: RegExp;
  private readonly rewritten = new WeakMap<object, unknown>();

  /** With `endsWithSlashes`, the rest of each path gets slashes too, for another system to read. */
  constructor(
    private readonly moves: Move[],
    { endsWithSlashes = false } = {},
  ) {
    const folders = new Set<string>();
    for (const { from, to } of moves) {
      for (const separator of SEPARATORS) {
        const folder = from.replaceAll(sep, separator);
        folders.add(folder);
        this.targets.set(keyOf(folder), to.replaceAll(sep, separator));
      }
    }
    // A project may lie in the home folder, so the longer path goes first.
    const choices = [...folders].sort((a, b) => b.length - a.length).map(escapeForPattern);
    const steps = IS_WINDOWS && endsWithSlashes ? WINDOWS_STEPS : '';
    this.pattern = new RegExp(`(?<![\\w.-])(${choices.join('|')})(?![\\w-]|\\.\\w)(${steps})`, IS_WINDOWS ? 'gi' : 'g');
  }

  reversed(): Moves {
    return new Moves(this.moves.map(({ from, to }) => ({ from: to, to: from })));
  }

  inText(text: string): string {
    return text.replace(this.pattern, (_path, folder: string, steps: string) => {
      // In JSON, a single backslash starts an escape such as \n.
      const separator = folder.includes('\\\\', 1) ? '\\\\' : '\\';
      return (
        (this.targets.get(keyOf(folder)) ?? folder) + (folder.includes('\\') ? steps.replaceAll(separator, '/') : steps)
      );
    });
  }

  /** A copy of plain data. What was one object stays one, as the analysis expects of a repeated history. */
  inData<T>(data: T): T {
    if (typeof data === 'string') return this.inText(data) as T;
    if (typeof data !== 'object' || data === null) return data;
    let copy = this.rewritten.get(data);
    copy ??= Array.isArray(data)
      ? data.map((item: unknown) => this.inData(item))
      : Object.fromEntries(Object.entries(data).map(([key, value]) => [key, this.inData(value as unknown)]));
    this.rewritten.set(data, copy);
    return copy as T;
  }
}

function keyOf(folder: string): string {
  return IS_WINDOWS ? folder.toLowerCase() : folder;
}
