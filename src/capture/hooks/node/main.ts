// The entry of the hook for Node and Bun. It runs before every program in a capture, so it loads and does little.
import { CHANNEL_VARIABLE, OFFLINE_VARIABLE } from '../protocol';
import { hideOurBaseUrls } from './base-urls';
import { tapBun } from './bun';
import { guarded } from './guarded';
import { copyHomeFilesOnFirstUse } from './home';
import { tapHttp } from './http';
import { tapInput } from './input/start';
import { divertRequests } from './offline';
import { guardSockets } from './offline-guard';
import { announce } from './presence';
import { trial } from './trial/settings';
import { joinTrial } from './trial/start';
import { tapUndici } from './undici';

// A capture inside another preloads this file twice, from two folders. Only the first copy installs its hooks.
const INSTALLED = Symbol.for('cacheblame.hook');

if (process.env[CHANNEL_VARIABLE] && !(INSTALLED in process)) {
  Object.defineProperty(process, INSTALLED, { value: true });
  const { bun, node } = process.versions;
  guarded(bun ? tapBun : tapUndici);
  guarded(tapHttp);
  // Bun has its own ways to start a child, which would not get the base URLs back.
  if (!bun) guarded(hideOurBaseUrls);

  // Offline, the variable holds the port of the offline provider, and then that of the proxy if there is one.
  const [provider, proxy = 0] = process.env[OFFLINE_VARIABLE]?.split(',').map(Number) ?? [];
  if (provider) {
    guarded(() => guardSockets({ provider, proxy }));
    guarded(() => divertRequests({ provider, proxy }));
  }
  guarded(copyHomeFilesOnFirstUse);
  guarded(() => (trial ? joinTrial(trial) : tapInput()));
  guarded(() => announce(bun ? `Bun ${bun}` : `Node ${node}`));
}
