import { guarded } from './guarded';
import { shiftClock } from './trial/clock';
import { trial } from './trial/settings';

const clockFile = trial?.clock;
if (clockFile) guarded(() => shiftClock(clockFile));

/** Taken now, before a test can put a fake in its place. */
export const wallClock = Date.now;
