import { createHash, type Hash } from 'node:crypto';
import type { Callers } from '../record/messages';

/** The proxy's call ends at about the time that the hook's does. */
const KEPT_MS = 5000;

interface Sender {
  body: Hash;
  callers: Callers;
}

/** A call that a hook and the proxy both see is recorded by the proxy. The hook adds where it was sent from. */
export class Senders {
  proxyPort: number | undefined;
  private readonly senders = new Set<Sender>();

  isProxied(url: string): boolean {
    return ['127.0.0.1', 'localhost'].some((host) => url.startsWith(`http://${host}:${this.proxyPort}/`));
  }

  add(callers: Callers): { sent(bytes: Buffer): void; end(): void } {
    const sender = { body: createHash('sha1'), callers };
    this.senders.add(sender);
    return {
      sent: (bytes) => void sender.body.update(bytes),
      end: () => void setTimeout(() => this.senders.delete(sender), KEPT_MS),
    };
  }

  claim(body: Uint8Array): Callers | undefined {
    if (this.senders.size === 0) return undefined;
    const digest = createHash('sha1').update(body).digest();
    const sender = [...this.senders].find((candidate) => candidate.body.copy().digest().equals(digest));
    if (sender) this.senders.delete(sender);
    return sender?.callers;
  }
}
