// For a program that no recording can drive, such as a bot: the user asks it the recorded questions.
import type { Answers } from '../capture/offline/replay';
import type { ProgramStart, RunProgress, TrialOptions } from './options';
import type { Replies } from './replies';
import type { Ending } from './unattended';

/** After the last reply, so that a crash on it shows. */
const SETTLING_MS = 2000;

export function questionsOf({ list }: Replies, unasked: number[]): NonNullable<RunProgress['questions']> {
  const asked = list.filter(({ question }) => question !== '');
  return asked.map(({ n, question }) => ({ text: question, isSent: !unasked.includes(n) }));
}

export async function runInteractively(
  start: ProgramStart,
  open: NonNullable<TrialOptions['interactive']>,
  replay: Answers,
  stop: AbortSignal,
): Promise<Ending> {
  const done = new AbortController();
  let wasComplete = false;
  const timer = setInterval(() => {
    if (wasComplete) done.abort();
    wasComplete = replay.progress().unasked.length === 0;
  }, SETTLING_MS);
  try {
    const exitCode = await open(start, AbortSignal.any([stop, done.signal]));
    return { exitCode: done.signal.aborted ? undefined : exitCode, lastWords: '' };
  } finally {
    clearInterval(timer);
  }
}
