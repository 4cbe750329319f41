import type { TopParts } from '../api/editor/protocol';
import { inBackground } from './notify';
import type { OpenLog } from './open-log';

const LEAST_PAUSE_MS = 1000;
/** New turns wait while a ranking is made, so the pause after one is this many times as long as it took. */
const PAUSE_FACTOR = 10;

/** Keeps the sidebar's ranking of parts up with the log, for as long as it is shown. */
export class PartsFeed {
  private isWatching = false;
  private isOutdated = true;
  private timer: NodeJS.Timeout | undefined;
  private notBefore = 0;

  /** `deliver` gets null when the last ranking was of another log or conversation. */
  constructor(
    private readonly log: OpenLog,
    private readonly deliver: (parts: TopParts | null) => void,
  ) {
    let { source, conversation, summary } = log;
    log.onChange(() => {
      if (log.source !== source || log.conversation !== conversation) this.restart();
      if (log.summary !== summary) this.isOutdated = true;
      source = log.source;
      conversation = log.conversation;
      summary = log.summary;
      this.schedule();
    });
  }

  watch(isWatching: boolean): void {
    this.isWatching = isWatching;
    this.schedule();
  }

  /** For a page that has no ranking, or the wrong one. */
  restart(): void {
    this.isOutdated = true;
    this.notBefore = 0;
    this.deliver(null);
  }

  private schedule(): void {
    clearTimeout(this.timer);
    if (!this.isWatching || !this.isOutdated || !this.log.summary || this.log.isLoading) return;
    this.timer = setTimeout(() => inBackground(this.rank()), Math.max(0, this.notBefore - Date.now()));
  }

  private async rank(): Promise<void> {
    const { source, conversation, worker } = this.log;
    const start = Date.now();
    this.isOutdated = false;
    this.notBefore = start + LEAST_PAUSE_MS;
    const parts = await worker.call('topParts');
    if (this.log.source !== source || this.log.conversation !== conversation) return;
    this.notBefore = Date.now() + Math.max(LEAST_PAUSE_MS, PAUSE_FACTOR * (Date.now() - start));
    this.deliver(parts);
    this.schedule();
  }
}
