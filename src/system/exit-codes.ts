import { constants } from 'node:os';

/** What a shell gives for a command that did not end by itself. A signal's number is added to `signalBase`. */
export const SHELL_EXIT_CODES = { cannotRun: 126, notFound: 127, signalBase: 128 };

export function exitCodeOfSignal(signal: NodeJS.Signals): number {
  return SHELL_EXIT_CODES.signalBase + constants.signals[signal];
}
