import { createHash, type Hash } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import type { SeenCall } from '../record/messages';

/** How long a hook's call can still be claimed after its end. The proxy's copy ends at about the same time. */
const KEPT_MS = 5000;
const LONGEST_WAIT_MS = 500;
const POLL_MS = 10;

type Origin = Pick<SeenCall, 'time' | 'callers'>;

interface Sender {
  body: Hash;
  origin: Origin;
}

/** A call that a hook and the proxy both see is recorded by the proxy. The hook adds where and when it was sent. */
export class Senders {
  proxyPort: number | undefined;
  private readonly senders = new Set<Sender>();
  private readonly claims = new Set<Promise<void>>();

  isProxied(url: string): boolean {
    return ['127.0.0.1', 'localhost'].some((host) => url.startsWith(`http://${host}:${this.proxyPort}/`));
  }

  add(origin: Origin): { sent(bytes: Buffer): void; end(): void } {
    const sender = { body: createHash('sha1'), origin };
    this.senders.add(sender);
    return {
      sent: (bytes) => void sender.body.update(bytes),
      end: () => void setTimeout(() => this.senders.delete(sender), KEPT_MS),
    };
  }

  /**
   * Calls `then` with the origin of the hooked call that has this body, if any. It waits a little, since a hook copies
   * a body only after sending it.
   */
  claim(body: Uint8Array, then: (origin: Origin | undefined) => void): void {
    const digest = createHash('sha1').update(body).digest();
    const look = async (): Promise<void> => {
      for (let waited = 0; waited < LONGEST_WAIT_MS; waited += POLL_MS) {
        await delay(POLL_MS);
        const sender = [...this.senders].find((candidate) => candidate.body.copy().digest().equals(digest));
        if (sender) {
          this.senders.delete(sender);
          return then(sender.origin);
        }
        if (this.senders.size === 0) break;
      }
      then(undefined);
    };
    const claim = look().finally(() => this.claims.delete(claim));
    this.claims.add(claim);
  }

  async settle(): Promise<void> {
    await Promise.all(this.claims);
  }
}
