// The commands with which the reader of a brief tries an edit, and proves one.
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { digest } from '../../core/base/digest';
import { shellLine } from '../../core/base/shell-line';
import { isAnswered } from '../../trial/replies';
import { launchIn } from '../launch';
import type { ChosenProblem } from '../problem';
import { fenced } from './markdown';

const REPLAY =
  'The last command replays the recorded conversation on your edit, in a temporary copy. It needs no key and calls no provider, but the agent’s tools really run, so ask the user first if they change anything.';
const OUTCOME =
  'You are done when it exits 0. With 1 it says what is left, or what the model no longer gets: put that back. With 2 it says what it needs in order to try. If the agent has to be built, add `--build COMMAND`. Do not edit the recording.';

/** The last paragraph is one line with the `verify` command. */
export function verification(problem: ChosenProblem, logs: string[], program: string[]): string[] {
  const { project, turns, finding } = problem;
  if (finding?.client) {
    return [
      `Ask the user to hold a new conversation in ${finding.client}, and to see that its report no longer has this finding.`,
    ];
  }
  const replayed = replayArguments(problem, logs);
  const launch = launchIn(turns, finding);
  if (replayed && launch) {
    return [
      'The capture starts the agent with this command. Go on only if that is this project’s agent.',
      fenced([shellLine(launch.command)]),
      `${REPLAY} ${OUTCOME}`,
      fenced([shellLine([...program, 'verify', ...replayed, '--yes'])], 'sh'),
    ];
  }
  const capture = join(tmpdir(), `cacheblame-${digest(project.root).slice(0, 8)}.jsonl`);
  return [
    'Before you edit, record the agent from its folder, against scripted replies. In place of COMMAND, put what starts it and asks enough in one conversation to show the finding.',
    fenced([shellLine([...program, 'run', '--offline', '--out', capture, '--', 'COMMAND'])], 'sh'),
    `${REPLAY} ${OUTCOME}`,
    fenced([shellLine([...program, 'verify', capture, '--source', project.root, '--yes'])], 'sh'),
  ];
}

/** Nothing where the log cannot be replayed. */
export function fixCommand(problem: ChosenProblem, logs: string[], program: string[]): string | undefined {
  const replayed = launchIn(problem.turns, problem.finding) && replayArguments(problem, logs);
  return replayed ? shellLine([...program, 'fix', ...replayed, '--yes']) : undefined;
}

/** A finding's id may quote a prompt, so it is named by its place in the report. */
function replayArguments({ project, session, turns, finding }: ChosenProblem, logs: string[]): string[] | undefined {
  const [log, another] = logs;
  if (log === undefined || another !== undefined || !session || !turns.some(isAnswered)) return undefined;
  const place = session.findings().findIndex(({ id }) => id === finding?.id) + 1;
  return place ? [resolve(log), '--source', project.root, '--finding', String(place)] : undefined;
}
