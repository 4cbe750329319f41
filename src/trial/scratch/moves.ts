// Settings, commands, prompts and tool calls all name folders. In a trial they must name the copies.
import { sep } from 'node:path';

/** Rewrites the paths under some folders as paths under others. */
export class Moves {
  private readonly targets = new Map<string, string>();
  private readonly pattern: RegExp;
  private readonly rewritten = new WeakMap<object, unknown>();

  constructor(private readonly moves: { from: string; to: string }[]) {
    for (const { from, to } of moves) {
      for (const separator of SEPARATORS) {
        this.targets.set(from.replaceAll(sep, separator), to.replaceAll(sep, separator));
      }
    }
    // A project may lie in the home folder, so the longer path goes first.
    const folders = [...this.targets.keys()].sort((a, b) => b.length - a.length).map(escapeForPattern);
    this.pattern = new RegExp(`(?<![\\w.-])(?:${folders.join('|')})(?![\\w-]|\\.\\w)`, 'g');
  }

  reversed(): Moves {
    return new Moves(this.moves.map(({ from, to }) => ({ from: to, to: from })));
  }

  inText(text: string): string {
    return text.replace(this.pattern, (folder) => this.targets.get(folder) ?? folder);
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

/** A Windows path is also written with slashes, and in JSON with two backslashes. */
const SEPARATORS = sep === '/' ? ['/'] : ['\\', '\\\\', '/'];

function escapeForPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
