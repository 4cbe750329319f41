// A recorder marks in its capture that it has started and that it has stopped. One that was killed leaves only the first.
import { randomBytes } from 'node:crypto';
import { appendFileSync, closeSync, openSync, statSync } from 'node:fs';
import { endsInsideLine } from './writer';

export class RecorderMarks {
  private readonly id = randomBytes(6).toString('hex');
  private state: 'new' | 'started' | 'stopped' = 'new';

  constructor(private readonly file: string) {}

  /** May be called often. A capture that is still empty stays so, and passes no check as it is. */
  start(): void {
    if (this.state === 'new') this.mark('started');
  }

  stop(): void {
    if (this.state === 'started') this.mark('stopped');
  }

  private mark(state: 'started' | 'stopped'): void {
    let descriptor: number | undefined;
    try {
      const { size } = statSync(this.file);
      if (size === 0) return;
      descriptor = openSync(this.file, 'a+');
      const line = `${JSON.stringify({ recorder: this.id, state })}\n`;
      appendFileSync(descriptor, endsInsideLine(descriptor, size) ? `\n${line}` : line);
      this.state = state;
    } catch {
      // The file was deleted, or the disk is full, which the writer reports.
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }
}
