import { setFlagsFromString } from 'node:v8';

/**
 * Tunes V8 for a command that reads a log once and ends. Call it after the command's imports: once a flag has changed,
 * Node compiles its own modules anew.
 */
export function tuneForOnePass(): void {
  // With less inlining, the optimised code is ready before the log is over. That saves a third of the CPU time.
  setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');
  // Most of what is read stays alive, and a small young generation would copy it again and again.
  setFlagsFromString('--semi-space-growth-factor=16');
  // By default the heap grows to four times what is in use before a finished replay is cleared away.
  setFlagsFromString('--heap-growing-percent=40');
}
