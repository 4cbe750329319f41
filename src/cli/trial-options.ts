// What `fix`, `verify` and `test` share: their options, the question for consent, and Ctrl+C.
import type { Command } from 'commander';
import { list, plural } from '../core/base/format';
import { shellLine } from '../core/base/shell-line';
import { exitCodeOfSignal } from '../system/exit-codes';
import type { CannotTry } from '../trial/cannot-try';
import type { RunProgress, TrialOptions } from '../trial/options';
import type { TrialPlan } from '../trial/plan';
import { confirm } from './confirm';
import { formatOption } from './format-option';
import { templateOption } from './template-option';
import { printable, printJson } from './terminal';

export interface TrialFlags extends Pick<TrialOptions, 'command' | 'driver' | 'build'> {
  source?: string;
  finding?: string;
  format?: string;
  template?: string;
  prices?: string;
  yes?: boolean;
  json?: boolean;
  verbose?: boolean;
}

const CANNOT_TRY = 2;
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const NEXT_STEPS: Partial<Record<CannotTry['reason'], string>> = {
  'no-consent': 'Give it with --yes.',
  'no-command': 'Give a command with --command, or with --driver one that also plays the conversation.',
  'cannot-drive':
    'See its output with --verbose. If the recording cannot drive it, use --driver, or verify --interactive.',
};

const RUNS: Record<RunProgress['kind'], string> = {
  control: 'the code as it is',
  dye: 'finding where the user’s message is made',
  edit: 'the edited code',
};

export function withTrialOptions(command: Command): Command {
  return command
    .argument('<log>', 'a capture of the program')
    .option('--source <dir>', 'the folder with the source', '.')
    .option('--finding <which>', 'a cause, an id, or a place in the report such as 2')
    .option('--yes', 'run the program and its tools without asking')
    .option('--command <command>', 'start the program with this shell command, and give it the recorded input')
    .option('--driver <command>', 'a shell command that starts the program and plays the conversation itself')
    .option('--build <command>', 'a shell command that builds the program before each run')
    .option('--verbose', 'show what the program writes')
    .addOption(formatOption())
    .addOption(templateOption())
    .option('--prices <file>', 'a JSON file of your own prices')
    .option('--json', 'print JSON');
}

/** Gives `work` the ways to ask, report and stop. A signal waits until the scratch copy is gone. */
export async function runTrial(flags: TrialFlags, work: (options: TrialOptions) => Promise<number>): Promise<void> {
  const stopping = new AbortController();
  const stop = (signal: NodeJS.Signals): void => stopping.abort(signal);
  async function consent(plan: TrialPlan): Promise<boolean> {
    describe(plan).forEach(say);
    const agrees = flags.yes ?? (await confirm('Run it?'));
    // Until now, Ctrl+C could end the question at once. Several tests ask several times.
    for (const signal of SIGNALS) process.off(signal, stop).on(signal, stop);
    return agrees;
  }
  try {
    const onOutput = flags.verbose ? (text: string): void => text.split('\n').filter(Boolean).forEach(say) : undefined;
    const onCheck = (command: string): void => say(`Checking with ${command}`);
    process.exitCode = await work({ consent, onRun: progressPrinter(), onCheck, onOutput, signal: stopping.signal });
  } catch (error) {
    process.exitCode = exitCodeFor(error, stopping.signal, flags);
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}

function exitCodeFor(error: unknown, signal: AbortSignal, { json }: TrialFlags): number {
  if (signal.aborted) {
    say('Stopped. No file was changed.');
    return exitCodeOfSignal(signal.reason as NodeJS.Signals);
  }
  const { name, reason, message } = error as CannotTry;
  if (name !== 'CannotTry') throw error;
  const text = [message, NEXT_STEPS[reason]].filter(Boolean).join(' ');
  if (json) printJson({ version: 1, state: 'cannot-try', reason, message: text });
  else say(`Cannot be tried: ${text}`);
  return CANNOT_TRY;
}

function describe({ command, build, checks, folder, toolCalls, localServices, mostRuns }: TrialPlan): string[] {
  const tools = toolCalls.map(({ name, count }) => `${name} (${plural(count, 'time')})`);
  return [
    `This runs ${mostRuns === 1 ? 'once' : `up to ${mostRuns} times`}, in a temporary copy of ${folder}:`,
    ...(build === null ? [] : [`  ${build}`]),
    `  ${shellLine(command)}`,
    ...(checks.length ? ['These run on each edit:', ...checks.map((check) => `  ${check}`)] : []),
    'Replies come from the log, so no provider is called. But the copy is no sandbox.',
    ...(tools.length ? [`Each run really calls these tools: ${list(tools, tools.length)}.`] : []),
    ...(localServices.length ? [`It connects to ${list(localServices, localServices.length)}.`] : []),
  ];
}

function progressPrinter(): (progress: RunProgress) => void {
  let lastRun = 0;
  let lastTicks = '';
  return ({ run, kind, questions }) => {
    if (run > lastRun) say(`Run ${run}: ${RUNS[kind]}`);
    lastRun = run;
    const ticks = questions?.map(({ text, isSent }) => `  [${isSent ? 'x' : ' '}] ${text}`) ?? [];
    if (ticks.length && ticks.join() !== lastTicks) ['Send these, in order:', ...ticks].forEach(say);
    lastTicks = ticks.join();
  };
}

/** Standard output is for the result. */
function say(line: string): void {
  console.error(printable(line));
}
