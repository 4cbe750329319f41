// In a trial: answers the two ways in which Bun reads lines without `process.stdin`.
import type * as Processes from 'node:child_process';
import type { TrialSettings, Typing } from '../../trial-protocol';
import { load, wrap } from '../guarded';
import { tellDriver } from './settings';

/** `prompt` blocks, so another process waits for the driver. */
const READER = `const socket = require('node:net').connect(process.argv[1]);
socket.write('{"type":"read"}\\n');
socket.pipe(process.stdout);`;

export function answerBunPrompts({ socket }: TrialSettings): void {
  wrap(globalThis, 'prompt', (_self, [, fallback = null]) => {
    const { execFileSync } = load('node:child_process') as typeof Processes;
    const answer = execFileSync(process.execPath, ['-e', READER, socket], { env: {}, encoding: 'utf8' });
    const { text = '' } = JSON.parse(answer || '{}') as Typing;
    return withoutLineEnd(text) || fallback;
  });
  Reflect.set(console, Symbol.asyncIterator, async function* () {
    for (;;) {
      const { text } = await new Promise<Typing>((resolve) => tellDriver({ type: 'read' }, resolve));
      if (text === undefined) return;
      yield withoutLineEnd(text);
    }
  });
}

function withoutLineEnd(text: string): string {
  return text.replace(/\r?\n$/, '');
}
