// In a trial: makes the date and time follow the recording. Timers and monotonic clocks stay as they are.
import type * as Fs from 'node:fs';
import { CLOCK_BYTES, decodeClock, readClock } from '../../trial-protocol';
import { load, wrap } from '../guarded';

export function shiftClock(file: string): void {
  const { openSync, readSync } = load('node:fs') as typeof Fs;
  const descriptor = openSync(file, 'r');
  const bytes = Buffer.alloc(CLOCK_BYTES);
  const RealDate = Date;
  const realNow = Date.now;
  function now(): number {
    readSync(descriptor, bytes, 0, CLOCK_BYTES, 0);
    return readClock(decodeClock(bytes), realNow());
  }

  RealDate.now = now;
  globalThis.Date = new Proxy(RealDate, {
    construct: (_real, args, target) => Reflect.construct(RealDate, args.length > 0 ? args : [now()], target) as Date,
    apply: () => new RealDate(now()).toString(),
  });
  RealDate.prototype.constructor = Date;
  shiftFormats(now);
}

/** With no argument, these format the present time. */
function shiftFormats(now: () => number): void {
  const { prototype } = Intl.DateTimeFormat;
  const real = Object.getOwnPropertyDescriptor(prototype, 'format');
  Object.defineProperty(prototype, 'format', {
    get(this: Intl.DateTimeFormat) {
      const format = real?.get?.call(this) as (date: unknown) => string;
      return (date: unknown = now()) => format(date);
    },
  });
  wrap(prototype, 'formatToParts', (_self, [date = now()], original) => original(date));
}
