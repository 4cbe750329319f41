// Finds the lines of the user's code that led to a request.
import type * as Url from 'node:url';
import { isLibraryFile, type Frame } from '../protocol';
import { guarded, load } from './guarded';
import { mappedInMemory } from './source-maps';

const MAX_FRAMES = 200;
/** `file:///app/a.js`, `/app/a.js` or `C:\app\a.js`, unlike `node:http`. */
const ABSOLUTE_PATH = /^(?:file:|\/|[a-z]:[\\/])/i;

/**
 * Innermost first: the functions that are running, and then those that await them. V8 works the latter out only when it
 * is asked, so it costs the program's promises nothing, but it cannot see past a queue, a timer or a stream.
 */
export function callers(): Frame[] {
  return guarded(() => ownFrames(currentStack())) ?? [];
}

/**
 * The frames outside Node, libraries and this hook. A bundle's are all kept, since only its source map tells them
 * apart.
 */
function ownFrames(stack: Required<Frame>[]): Frame[] {
  return stack
    .filter(({ file }) => ABSOLUTE_PATH.test(file) && !isLibraryFile(file))
    .map((frame) => ({ ...frame, file: pathOf(frame.file) }))
    .filter(({ file }) => file !== __filename)
    .map((frame) => guarded(() => mappedInMemory(frame)) ?? frame);
}

function pathOf(file: string): string {
  return file.startsWith('file:') ? (load('node:url') as typeof Url).fileURLToPath(file) : file;
}

function currentStack(): Required<Frame>[] {
  // eslint-disable-next-line @typescript-eslint/unbound-method -- It is only put back.
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Object.assign(Error, { prepareStackTrace: (_error: Error, sites: unknown) => sites, stackTraceLimit: MAX_FRAMES });
    return (new Error().stack as unknown as NodeJS.CallSite[]).map((site) => ({
      file: site.getFileName() ?? '',
      line: site.getLineNumber() ?? 1,
      column: (site.getColumnNumber() ?? 1) - 1,
    }));
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}
