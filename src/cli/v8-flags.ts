const ONE_PASS = ['report', 'diff', 'parts', 'whatif', 'check', 'compare'];

/** A command that is over sooner would only lose by tuning: once a flag has changed, Node compiles its own modules anew. */
const DELAY_MS = 100;

const FLAGS = [
  // With less inlining, the optimised code is ready before the log is over. That saves a third of the CPU time.
  '--max-inlined-bytecode-size-cumulative=100',
  // Most of what is read stays alive, and a small young generation would copy it again and again.
  '--semi-space-growth-factor=16',
];
/** By default the heap grows to four times what is in use before a finished replay is cleared away. */
const FOR_REPLAYS = '--heap-growing-percent=25';

/** Tunes V8 for a command that reads a log once and ends, and leaves it alone for any other. */
export function tuneFor(command: string): void {
  if (!ONE_PASS.includes(command)) return;
  const tune = async (): Promise<void> => {
    const { setFlagsFromString } = await import('node:v8');
    for (const flag of FLAGS) setFlagsFromString(flag);
    if (command === 'whatif') setFlagsFromString(FOR_REPLAYS);
  };
  setTimeout(() => void tune(), DELAY_MS).unref();
}
