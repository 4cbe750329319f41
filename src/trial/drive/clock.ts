import { writeFileSync } from 'node:fs';
import { CLOCK_BYTES, readClock, type ClockSetting } from '../../capture/hooks/trial-protocol';
import { OWNER_ONLY } from '../../logs/store/files';

/** The clock that all processes of a trial share through a file. It never goes back. */
export class TrialClock {
  private setting: ClockSetting;

  constructor(
    readonly file: string,
    time: number,
    limit: number,
  ) {
    this.setting = [Date.now(), time, limit];
    this.write('w');
  }

  now(): number {
    return readClock(this.setting, Date.now());
  }

  /**
   * Jumps to `time`, or by a millisecond if that is past, so that no two events share a time. The clock then runs, and
   * slows to a crawl at `limit`, the time of the next event.
   */
  advance(time: number, limit: number): void {
    this.setting = [Date.now(), Math.max(time, this.now() + 1), limit];
    // The programs hold the file open, so it is overwritten in place.
    this.write('r+');
  }

  private write(flag: 'w' | 'r+'): void {
    const bytes = Buffer.alloc(CLOCK_BYTES);
    this.setting.forEach((value, index) => bytes.writeDoubleLE(value, index * Float64Array.BYTES_PER_ELEMENT));
    writeFileSync(this.file, bytes, { flag, mode: OWNER_ONLY });
  }
}
