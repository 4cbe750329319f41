// Tells the recorder which ports on this machine the program connects to.
// A later trial then asks the user before it lets the program reach those services again.
import { isLoopback } from '../../../offline/address';
import { OFFLINE_VARIABLE } from '../../protocol';
import { observe } from '../guarded';
import { targetOf } from '../offline-guard';
import { report } from './report';

/** Under --offline, the ports of Cacheblame's own provider and proxy count as reported. */
const reported = new Set(process.env[OFFLINE_VARIABLE]?.split(',').map(Number));

export function tapSockets(prototype: object): void {
  observe(prototype, 'connect', (_socket, args) => {
    const { host, port } = targetOf(args);
    reportConnection(host || 'localhost', Number(port));
  });
}

/** Bun's fetch uses none of those sockets. */
export function tapBunFetch(): void {
  observe(globalThis, 'fetch', (_self, [input]) => {
    const { hostname, port, protocol } = new URL(input instanceof Request ? input.url : String(input));
    reportConnection(hostname, Number(port || (protocol === 'https:' ? 443 : 80)));
  });
}

export function reportConnection(host: string, port: number): void {
  if (!port || reported.has(port) || !isLoopback(host)) return;
  reported.add(port);
  report({ type: 'connect', port });
}
