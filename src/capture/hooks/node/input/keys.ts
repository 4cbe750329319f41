// Reports what the program reads from its standard input. It never opens that, or reads it itself.
import type * as Fs from 'node:fs';
import type * as Stream from 'node:stream';
import { MOST_STDIN_CHARACTERS } from '../../protocol';
import { guarded, load, observe, wrap } from '../guarded';
import { hasCommandsStdin, isTerminal } from '../stdin';
import { report } from './report';

let isWatched: boolean | undefined;
let decoder: InstanceType<typeof TextDecoder> | undefined;
let characters = 0;

export function tapStdin(): void {
  const stdin = Object.getOwnPropertyDescriptor(process, 'stdin');
  let isTapped = false;
  Object.defineProperty(process, 'stdin', {
    get() {
      const stream = stdin?.get?.call(process) as Stream.Readable;
      if (!isTapped) guarded(() => observe(stream, 'push', (_stream, [chunk]) => reportRead(chunk)));
      isTapped = true;
      return stream;
    },
  });
  tapWholeReads();
}

/** Bun makes `process.stdin` when its property is first looked at, and has ways of its own to read. */
export function tapBunStdin(bun: { stdin: object }): void {
  const { Readable } = load('node:stream') as typeof Stream;
  observe<{ fd?: unknown }>(Readable.prototype, 'push', (stream, [chunk]) => stream.fd === 0 && reportRead(chunk));
  tapWholeReads();
  wrap(bun.stdin, 'text', (_self, args, text) => (text(...args) as Promise<string>).then(reportWhole));
  wrap(globalThis, 'prompt', (_self, args, prompt) => {
    const answer = prompt(...args);
    guarded(() => reportRead(typeof answer === 'string' ? `${answer}\n` : '\n'));
    return answer;
  });
  const lines = Reflect.get(console, Symbol.asyncIterator) as () => AsyncIterable<string>;
  Reflect.set(console, Symbol.asyncIterator, async function* () {
    for await (const line of { [Symbol.asyncIterator]: () => lines.call(console)[Symbol.asyncIterator]() }) {
      guarded(() => reportRead(`${line}\n`));
      yield line;
    }
    guarded(() => reportRead(null));
  });
}

function tapWholeReads(): void {
  wrap(load('node:fs') as typeof Fs, 'readFileSync', (_self, args, read) => {
    return args[0] === 0 || args[0] === '/dev/stdin' ? reportWhole(read(...args)) : read(...args);
  });
}

function reportWhole<T>(content: T): T {
  guarded(() => [content, null].forEach(reportRead));
  return content;
}

/** Null is the end. */
function reportRead(chunk: unknown): void {
  isWatched ??= hasCommandsStdin() ?? true;
  if (!isWatched) return;
  if (chunk === null) return report({ type: 'end', isTerminal: isTerminal() });
  decoder ??= new TextDecoder();
  const text = typeof chunk === 'string' ? chunk : decoder.decode(chunk as Uint8Array, { stream: true });
  characters += text.length;
  isWatched = characters <= MOST_STDIN_CHARACTERS;
  if (!isWatched) report({ type: 'overflow' });
  else if (text) report({ type: 'keys', text, isTerminal: isTerminal() });
}
