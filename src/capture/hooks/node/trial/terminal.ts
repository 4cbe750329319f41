// In a trial: a standard input that the hook can type into, and the look of a terminal.
import type * as Stream from 'node:stream';
import type * as Tty from 'node:tty';
import { STDOUT_VARIABLE } from '../../trial-protocol';
import { load, wrap } from '../guarded';
import { identityOf } from '../stdin';

const COLUMNS = 160;
const ROWS = 50;

export type FakeStdin = Stream.Readable & { isRaw?: boolean; isReferenced: boolean };

/** `onUse` is called when the program first touches `process.stdin`. */
export function replaceStdin(isTerminal: boolean, onUse: (stdin: FakeStdin) => void): void {
  let stdin: FakeStdin | undefined;
  function get(): FakeStdin {
    if (stdin) return stdin;
    stdin = createStdin(isTerminal);
    onUse(stdin);
    return stdin;
  }
  Object.defineProperty(process, 'stdin', { get, configurable: true, enumerable: true });
  if (isTerminal) dressAsTerminal();
}

function createStdin(isTerminal: boolean): FakeStdin {
  const { Readable } = load('node:stream') as typeof Stream;
  const stdin: FakeStdin = Object.assign(new Readable({ read: () => undefined }), {
    fd: 0,
    isReferenced: true,
    ref: () => Object.assign(stdin, { isReferenced: true }),
    unref: () => Object.assign(stdin, { isReferenced: false }),
  });
  const setRawMode = (isRaw: unknown): FakeStdin => Object.assign(stdin, { isRaw: Boolean(isRaw) });
  return isTerminal ? Object.assign(stdin, { isTTY: true, isRaw: false, setRawMode }) : stdin;
}

function dressAsTerminal(): void {
  const tty = load('node:tty') as typeof Tty;
  process.env[STDOUT_VARIABLE] ??= identityOf(1);
  // A tool may share the terminal's input while its output goes to the agent, through a pipe.
  const isOutputOnTerminal = process.env[STDOUT_VARIABLE] === identityOf(1);
  const descriptors: unknown[] = isOutputOnTerminal ? [0, 1, 2] : [0];
  wrap(tty, 'isatty', (_self, [descriptor], isatty) => descriptors.includes(descriptor) || isatty(descriptor));
  if (!isOutputOnTerminal) return;
  const terminal = tty.WriteStream.prototype;
  for (const output of [process.stdout, process.stderr]) {
    for (const name of ['clearLine', 'clearScreenDown', 'cursorTo', 'moveCursor', 'getWindowSize'] as const) {
      Object.assign(output, { [name]: Reflect.get(terminal, name) });
    }
    Object.assign(output, {
      isTTY: true,
      columns: COLUMNS,
      rows: ROWS,
      getColorDepth: () => 1,
      hasColors: () => false,
    });
  }
}
