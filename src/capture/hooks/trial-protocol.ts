// What a hook and a trial's driver agree on. The Python hook has the same in driver.py, streams.py and clock.py.
import type { BigIntStats } from 'node:fs';

/** Holds `TrialSettings` as JSON. It is set only in a trial. */
export const TRIAL_VARIABLE = 'CACHEBLAME_TRIAL';

/** Holds the `fileIdentity` of the command's standard input. A process with another, such as a tool's, is left alone. */
export const STDIN_VARIABLE = 'CACHEBLAME_STDIN';

/** The same for standard output. The first process that pretends to have a terminal sets it. */
export const STDOUT_VARIABLE = 'CACHEBLAME_STDOUT';

export interface TrialSettings {
  /** The file with the `ClockSetting`. */
  clock: string;
  /** A hook connects here for each `TrialMessage`, sends it as a line of JSON, and reads one line back. */
  socket: string;
  /** What the hook makes of standard input. A `file` already holds all of it. */
  stdin: 'terminal' | 'pipe' | 'file';
  /** The ports that the recorded requests went to. They are always moved, and any other only if it is taken. */
  ports: number[];
  /** A hook that moves a port writes the new one to a file here, which is named after the old one. */
  movedPorts: string;
}

export type TrialMessage =
  | { type: 'listening'; asked: number; host: string; port: number; env: Record<string, string | undefined> }
  /** On Windows, from each process at its start. It is never answered, so its connection lasts as long as the process. */
  | { type: 'running'; pid: number }
  /** It is answered once the model calls before the next input have been answered. */
  | { type: 'due' }
  /** It is answered with `Typing`. */
  | { type: 'read' }
  /** The program did not react to the text, so Enter was not pressed. */
  | { type: 'ignored' };

export interface Typing {
  /** Absent at the end of the input. */
  text?: string;
  key?: string;
  choice?: boolean;
}

/** Three little-endian doubles: the real time at which the clock was set, what it showed then, and its next event. */
export type ClockSetting = [setAt: number, setTo: number, nextEvent: number];
export const CLOCK_BYTES = 24;

/** Past the next event the clock crawls, so that a slow machine still reads the second that the capture read. */
const CRAWL_RATE = 0.01;
/** Then it runs again, so that a timeout which is measured with it still ends. */
const LONGEST_CRAWL_MS = 15_000;

export function readClock([setAt, setTo, nextEvent]: ClockSetting, realTime: number): number {
  const atFullSpeed = setTo + Math.max(0, realTime - setAt);
  const crawlingMs = Math.min(Math.max(0, atFullSpeed - Math.max(setTo, nextEvent)), LONGEST_CRAWL_MS);
  return Math.floor(atFullSpeed - crawlingMs * (1 - CRAWL_RATE));
}

export function decodeClock(bytes: Buffer): ClockSetting {
  return [bytes.readDoubleLE(0), bytes.readDoubleLE(8), bytes.readDoubleLE(16)];
}

/** Windows' device types, as Node gives them. It numbers no such device alike in two processes, so only the kind is told. */
const WINDOWS_DEVICES = new Map([
  [0x110000n, 'pipe'],
  [0x500000n, 'console'],
]);

/** Node knows only the low half of a Windows drive's number, and takes a large file number for a negative one. */
export function fileIdentity({ dev, ino, rdev }: BigIntStats): string {
  const device = process.platform === 'win32' ? WINDOWS_DEVICES.get(rdev) : undefined;
  return device ?? `${BigInt.asUintN(32, dev)}:${BigInt.asUintN(64, ino)}`;
}
