import { existsSync, readFileSync, statSync } from 'node:fs';
import { SourceMap, type SourceMapPayload } from 'node:module';
import { basename, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Source } from '../../core/model/exchange';
import type { Callers } from '../record/messages';
import { isLibraryFile, type Frame } from './protocol';

const MAP_COMMENT = '//# sourceMappingURL=';
const MAX_KEPT_MAPS = 20;
const HEADER_LINES = 5;

interface FileMap {
  map: SourceMap;
  /** What the map's sources are relative to. */
  base: URL;
}

/** `webpack://app/./src/a.ts` or `turbopack:///[project]/src/a.ts`. The group is the path from the project's root. */
const BUNDLER_URL = /^(?:webpack[\w-]*:\/\/[^/]*|turbopack:\/*\[project\])\/(?:\([\w-]+\)\/)?([^?]*)/;

/** Turns the frames that a hook saw into lines of the user's own code. */
export class CallSites {
  /** By a file's path and time of change. */
  private readonly maps = new Map<string, FileMap | undefined>();

  constructor(private readonly dist: string) {}

  /** Innermost first, in the files that the user wrote. A line that recurs, as in a loop of awaits, is given once. */
  stackOf({ frames, cwd }: Callers): Source[] {
    const stack: Source[] = [];
    for (const frame of frames) {
      if (frame.file.startsWith(this.dist + sep)) continue;
      const site = this.original(frame, cwd);
      if (!site || isLibraryFile(site.file) || isReminderHelper(site.file)) continue;
      if (!stack.some(({ file, line }) => file === site.file && line === site.line)) stack.push(site);
    }
    return stack;
  }

  private original({ file, line, column }: Frame, cwd: string): Source | undefined {
    if (!existsSync(file)) return undefined;
    const found = column === undefined ? undefined : this.mapOf(file);
    if (!found) return { file, line };
    const entry = found.map.findEntry(line - 1, column ?? 0);
    if (!('originalSource' in entry) || !entry.originalSource) return undefined;
    const fromRoot = BUNDLER_URL.exec(entry.originalSource)?.[1];
    const url = fromRoot ? pathToFileURL(resolve(cwd, fromRoot)) : URL.parse(entry.originalSource, found.base.href);
    const source = url?.protocol === 'file:' ? fileURLToPath(url) : '';
    return existsSync(source) ? { file: source, line: entry.originalLine + 1 } : undefined;
  }

  private mapOf(file: string): FileMap | undefined {
    try {
      const key = `${statSync(file).mtimeMs} ${file}`;
      if (!this.maps.has(key)) {
        if (this.maps.size >= MAX_KEPT_MAPS) this.maps.clear();
        this.maps.set(key, readMap(file));
      }
      return this.maps.get(key);
    } catch {
      // With a map that is missing or damaged, the line that ran is the best that is known.
      return undefined;
    }
  }
}

/** The file that a reminder fix adds may wrap a request, but the user's own line is what sends it. */
function isReminderHelper(file: string): boolean {
  if (!/reminder/i.test(basename(file))) return false;
  const text = readFileSync(file, 'utf8');
  const header = text.split('\n', HEADER_LINES).join('\n');
  // A helper that version 0.2.0 or an earlier one wrote has a key, and no such header.
  return header.includes('Cacheblame') || /^(?:const )?REMINDER_KEY = /m.test(text);
}

function readMap(file: string): FileMap | undefined {
  const text = readFileSync(file, 'utf8');
  const start = text.lastIndexOf(`\n${MAP_COMMENT}`);
  if (start < 0) return undefined;
  const url = new URL(text.slice(start + 1 + MAP_COMMENT.length).split(/\s/, 1)[0] ?? '', pathToFileURL(file));
  const isInline = url.protocol === 'data:';
  const json = isInline ? Buffer.from(url.pathname.slice(url.pathname.indexOf(',') + 1), 'base64') : readFileSync(url);
  const payload = JSON.parse(json.toString()) as SourceMapPayload;
  const root = payload.sourceRoot ? payload.sourceRoot.replace(/\/?$/, '/') : '';
  return { map: new SourceMap(payload), base: new URL(root, isInline ? pathToFileURL(file) : url) };
}
