// Writes edited source files back without losing anything: not a byte order mark, an owner, a link or half a fix.
import { existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { obstacleTo } from '../source/edit/obstacle';

export interface FileRewrite {
  file: string;
  /** Both without a byte order mark. A new file has no `before`. */
  before: string | undefined;
  after: string;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** A fix may span files, so all of them are written or none. Each is written in place, which keeps its owner and links. */
export function rewrite(rewrites: FileRewrite[]): void {
  const writes = rewrites.map(({ file, before, after }) => {
    const obstacle = obstacleTo(file);
    if (obstacle) throw new Error(`${file} ${obstacle} Nothing was written.`);
    const old = existsSync(file) ? readFileSync(file, 'utf8') : undefined;
    const mark = old?.startsWith('\uFEFF') ? '\uFEFF' : '';
    if (old?.slice(mark.length) !== before)
      throw new Error(`${file} changed while it was being fixed. Nothing was written.`);
    return { file, old, text: mark + after };
  });
  // With a listener, a signal waits for the event loop, and so until every file is written.
  const exit = (signal: NodeJS.Signals): void => {
    if (!process.listenerCount(signal)) process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, exit);
  const begun: typeof writes = [];
  try {
    for (const each of writes) {
      begun.push(each);
      if (each.old === undefined) writeFileSync(each.file, each.text, { flag: 'wx' });
      else overwrite(each.file, each.text);
    }
  } catch (error) {
    for (const { file, old } of begun) {
      if (old === undefined) rmSync(file, { force: true });
      else if (readFileSync(file, 'utf8') !== old) overwrite(file, old);
    }
    throw error;
  } finally {
    // The second turn of the loop comes after it has looked for signals.
    setImmediate(() => setImmediate(() => SIGNALS.forEach((signal) => process.off(signal, exit))));
  }
}

/** The file keeps its blocks meanwhile, so that its old text still fits on a full disk. */
function overwrite(file: string, text: string): void {
  writeFileSync(file, text, { flag: 'r+' });
  truncateSync(file, Buffer.byteLength(text));
}
