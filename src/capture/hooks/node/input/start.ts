import type * as Net from 'node:net';
import { onFirstEmitter } from '../emitters';
import { guarded, load } from '../guarded';
import { tapBunServe } from './bun-serve';
import { tapBunStdin, tapStdin } from './keys';
import { tapBunHttpServers, tapServers } from './requests';
import { tapBunFetch, tapSockets } from './services';

/** Watches what drives the program. It loads no module that the program would not load. */
export function tapInput(): void {
  const { Bun } = globalThis as { Bun?: { stdin: object } };
  if (!Bun) {
    onFirstEmitter('Socket', 'setNoDelay', tapSockets);
    for (const tap of [tapStdin, tapServers]) guarded(tap);
    return;
  }
  guarded(() => tapSockets((load('node:net') as typeof Net).Socket.prototype));
  for (const tap of [tapBunStdin, tapBunServe, tapBunHttpServers, tapBunFetch]) guarded(() => tap(Bun));
}
