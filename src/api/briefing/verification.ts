// The commands with which the reader of a brief proves a fix.
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { digest } from '../../core/base/digest';
import { shellLine } from '../../core/base/format';
import { launchIn } from '../launch';
import type { ChosenProblem } from '../problem';
import { fenced } from './markdown';

const OUTCOME =
  'You are done when `compare` exits 0. It fails if a fault remains or is new, also where only lint still sees it, and it lists any text that the model no longer gets: put that back. Lines that start with `Note:` fail nothing, and say what it could not check. `--out` adds to a file that exists, so use a new name for each attempt. Do not edit the recording, or shorten the conversation.';

export function verification({ project, turns, finding }: ChosenProblem, logs: string[], program: string[]): string[] {
  if (finding?.client) {
    return [
      `Ask the user to hold a new conversation in ${finding.client}, and to see that its report no longer has this finding.`,
    ];
  }
  const launch = launchIn(turns, finding);
  const run = (...args: string[]): string => commandLine([...program, ...args]);
  const stem = join(
    tmpdir(),
    `cacheblame-${digest(`${project.root} ${turns.at(-1)?.call.exchange.time}`).slice(0, 8)}`,
  );
  const after = `${stem}-after-1.jsonl`;
  const [log] = logs;
  const recorded = log !== undefined && logs.length === 1 && turns.some(({ call }) => call.reply().length > 0);
  const before = recorded ? resolve(log) : `${stem}-before.jsonl`;
  const command = launch ? commandLine(launch.command) : 'COMMAND';
  const enter = commandLine(['cd', launch?.cwd ?? project.root]);
  const isShared = launch && turns.some(({ call }) => call.exchange.launch?.time !== launch.time);
  const record = [
    'Before you edit, record the agent against scripted replies. It must ask enough in one conversation to show the fault.',
    fenced([enter, `${run('run', '--offline', '--out', before, '--')} ${command}`], 'sh'),
  ];
  const replay = [
    enter,
    `${run('run', '--replay', before, '--out', after, '--')} ${command}`,
    run(
      'compare',
      ...(recorded && isShared ? ['--launch', String(launch.time)] : []),
      before,
      after,
      '--source',
      project.root,
    ),
  ];
  return [
    launch
      ? 'The agent’s command below comes from the capture. Run it only if it starts this project’s agent.'
      : 'COMMAND stands for the command that starts the agent and plays its conversation.',
    ...(recorded ? [] : record),
    'After the edit, replay the recorded conversation. That needs no key and calls no provider, but the agent’s tools really run: ask the user first if they change anything. If the agent stores its history or its memory, start it from the state that it had then.',
    fenced(replay, 'sh'),
    OUTCOME,
  ];
}

export function fixCommand({ project }: ChosenProblem, [log]: string[], program: string[]): string {
  return commandLine([
    ...program,
    'lint',
    project.root,
    ...(log === undefined ? [] : ['--log', resolve(log)]),
    '--fix',
  ]);
}

function commandLine(words: string[]): string {
  return shellLine(words, process.platform === 'win32');
}
