// Finds the lines of the user's code that led to a request.
import type * as Inspector from 'node:inspector';
import type * as Timers from 'node:timers';
import type * as Url from 'node:url';
import { isLibraryFile, type Frame } from '../protocol';
import { guarded, load } from './guarded';
import { mappedInMemory } from './source-maps';

const MAX_FRAMES = 200;
const MAX_AWAITS = 64;
const RELEASE_MS = 10_000;

/** Null where there is no inspector, as in Bun. */
let session: Inspector.Session | null | undefined;

/**
 * Most SDKs lose their caller from a plain stack at their first `await`. The inspector remembers it, but only from now
 * on, and at a cost to every promise. It opens no port.
 */
export function trackAwaits(): void {
  if (session !== undefined) return;
  session = null;
  if (process.versions.bun) return;
  const started = new (load('node:inspector') as typeof Inspector).Session();
  started.connect();
  started.post('Runtime.enable');
  started.post('Runtime.setAsyncCallStackDepth', { maxDepth: MAX_AWAITS });
  started.post('Runtime.setMaxCallStackSizeToCapture', { size: MAX_FRAMES });
  // A session holds on to whatever the program logs.
  const release = (): unknown => guarded(() => started.post('Runtime.releaseObjectGroup', { objectGroup: 'console' }));
  (load('node:timers') as typeof Timers).setInterval(release, RELEASE_MS).unref();
  session = started;
}

/** Innermost first. In a bundle, only its source map tells the user's frames from a library's, so all are kept. */
export function callers(): Frame[] {
  const tracked = guarded(() => ownFrames(inspectedStack())) ?? [];
  const frames = tracked.length > 0 ? tracked : (guarded(() => ownFrames(plainStack())) ?? []);
  guarded(trackAwaits);
  return frames;
}

function ownFrames(stack: Required<Frame>[]): Frame[] {
  return stack
    .filter(({ file }) => /^(?:file:|\/|[a-z]:[\\/])/i.test(file) && !isLibraryFile(file))
    .map((frame) => ({ ...frame, file: pathOf(frame.file) }))
    .filter(({ file }) => file !== __filename)
    .slice(0, MAX_FRAMES)
    .map((frame) => guarded(() => mappedInMemory(frame)) ?? frame);
}

function pathOf(file: string): string {
  return file.startsWith('file:') ? (load('node:url') as typeof Url).fileURLToPath(file) : file;
}

function inspectedStack(): Required<Frame>[] {
  const frames: Required<Frame>[] = [];
  // The answer comes at once. Without `silent`, a debugger that breaks on exceptions would pause here.
  session?.post('Runtime.evaluate', { expression: 'throw 0', silent: true }, (error, result) => {
    for (let stack = error ? undefined : result.exceptionDetails?.stackTrace; stack; stack = stack.parent) {
      for (const { url, lineNumber, columnNumber } of stack.callFrames) {
        frames.push({ file: url, line: lineNumber + 1, column: columnNumber });
      }
    }
  });
  return frames;
}

function plainStack(): Required<Frame>[] {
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
