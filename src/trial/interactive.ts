// For a program that no recording can drive, such as a bot: the user asks it the recorded questions.
import type { Replay } from '../capture/offline/replay';
import { questionOf } from '../core/reruns/counterparts';
import type { Turn } from '../core/turns/turn';
import type { ProgramStart, RunProgress, TrialOptions } from './options';
import type { Ending } from './unattended';

/** After the last reply, so that a crash on it shows. */
const SETTLING_MS = 2000;

export function questionsOf(recorded: Turn[], unasked: number[]): NonNullable<RunProgress['questions']> {
  const questions = recorded
    .filter(({ call }) => !call.failed)
    .map(({ n, prompt }) => ({
      text: questionOf(prompt)
        .map(({ text }) => text)
        .join(' '),
      isSent: !unasked.includes(n),
    }));
  return questions.filter(({ text }) => text !== '');
}

export async function runInteractively(
  start: ProgramStart,
  open: NonNullable<TrialOptions['interactive']>,
  replay: Replay,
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
