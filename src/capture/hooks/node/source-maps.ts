// Source maps that exist only in this process. The recorder applies those on disk, where it costs the agent nothing.
import { findSourceMap } from 'node:module';
import type * as Url from 'node:url';
import type { Frame } from '../protocol';
import { load } from './guarded';

export function mappedInMemory(frame: Required<Frame>): Frame | undefined {
  // Bun's stacks are mapped already.
  if (process.versions.bun) return { file: frame.file, line: frame.line };
  return mappedByNode(frame) ?? mappedByRunner(frame);
}

/** As under tsx, or `--enable-source-maps`. */
function mappedByNode({ file, line, column }: Required<Frame>): Frame | undefined {
  const entry = findSourceMap(file)?.findEntry(line - 1, column);
  if (!entry || !('originalSource' in entry) || !entry.originalSource.startsWith('file:')) return undefined;
  return { file: (load('node:url') as typeof Url).fileURLToPath(entry.originalSource), line: entry.originalLine + 1 };
}

/** ts-node, Vitest and Jest keep their maps to themselves, but apply them to any stack that they are asked to print. */
function mappedByRunner(frame: Required<Frame>): Frame | undefined {
  const printed: unknown = Error.prepareStackTrace?.(new Error(), [new Site(frame) as unknown as NodeJS.CallSite]);
  const [, line, column] =
    String(printed)
      .split(frame.file)[1]
      ?.match(/^:(\d+):(\d+)/) ?? [];
  const isMapped = line !== undefined && (Number(line) !== frame.line || Number(column) !== frame.column + 1);
  return isMapped ? { file: frame.file, line: Number(line) } : undefined;
}

/** As much of V8's CallSite as those printers ask for. They copy the methods of its prototype. */
class Site {
  constructor(private readonly frame: Required<Frame>) {}

  getFileName(): string {
    return this.frame.file;
  }

  getScriptNameOrSourceURL(): string {
    return this.frame.file;
  }

  getLineNumber(): number {
    return this.frame.line;
  }

  getColumnNumber(): number {
    return this.frame.column + 1;
  }

  isToplevel(): boolean {
    return true;
  }

  toString(): string {
    return `${this.frame.file}:${this.getLineNumber()}:${this.getColumnNumber()}`;
  }
}
for (const name of 'isNative isEval isConstructor isAsync isPromiseAll getFunctionName getMethodName getTypeName'.split(
  ' ',
)) {
  Object.assign(Site.prototype, { [name]: () => null });
}
