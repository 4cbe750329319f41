// Runs a captured program again, as often as the user has agreed to, each time in a fresh scratch copy.
import { delimiter, join } from 'node:path';
import type { AnsweredCall } from '../capture/offline/provider';
import { withoutCapture } from '../capture/variables';
import type { PriceOverrides } from '../core/cache/prices';
import type { JudgedRun } from '../core/compare/judge';
import type { Exchange } from '../core/model/exchange';
import { Session } from '../core/session';
import { shellCommand } from '../system/command';
import { variableIn, withoutEditorVariables, withVariables } from '../system/environment';
import { isInside, realPath } from '../system/paths';
import { CannotTry } from './cannot-try';
import { startDriver } from './drive';
import { questionsOf, runInteractively } from './interactive';
import type { ProgramStart, RunKind, TrialOptions } from './options';
import { runToEnd, tellingLine } from './process';
import type { Program } from './program';
import { packageRoots } from './python-path';
import { movedSession } from './replies';
import { Scratch, type EditedFiles } from './scratch/scratch';
import { startStage } from './stage';
import { failureOf, runUnattended, type Ending } from './unattended';

const BUILD_LIMIT_MS = 900_000;
/** A program that has left the recording this far may never stop asking. */
const MOST_STRAYS = 10;

export interface TrialRun extends JudgedRun {
  /** Whether the program asked for every recorded reply. */
  isComplete: boolean;
  /** Whether it, or its build, exited with an error. */
  hasCrashed: boolean;
}

export class Trial {
  readonly scratch: Scratch;
  private runs = 0;
  /** Some programs always end with an error, such as at the end of their input. A control shows that. */
  private usualExitCode = 0;

  constructor(
    readonly program: Program,
    private readonly options: TrialOptions & { mostRuns: number; prices: PriceOverrides },
  ) {
    this.scratch = new Scratch({ ...program, env: withoutCapture(withoutEditorVariables(process.env)) });
  }

  get runsLeft(): number {
    return this.options.mostRuns - this.runs;
  }

  async run(edited: EditedFiles, kind: RunKind): Promise<TrialRun> {
    const { signal, onRun } = this.options;
    signal?.throwIfAborted();
    if (this.runsLeft <= 0) throw new Error('A trial may not run more often than its plan says.');
    this.runs++;
    onRun?.({ run: this.runs, kind, answered: 0, calls: this.program.replies.list.length });
    const start = this.lay(edited);
    const buildFailure = await this.build(start);
    if (buildFailure) return { session: new Session(), failure: buildFailure, isComplete: false, hasCrashed: true };
    const run = await this.play(start, kind);
    signal?.throwIfAborted();
    return run;
  }

  /** Makes a fresh copy with these edits, and says how the program starts there. */
  lay(edited: EditedFiles): ProgramStart {
    const { scratch, program } = this;
    const env = scratch.reset(edited);
    const roots = packageRoots(program).map((root) => scratch.copyOf(root));
    const pythonPath = [...roots, variableIn(env, 'PYTHONPATH')].filter(Boolean).join(delimiter) || undefined;
    const cwd = scratch.copyOf(join(program.folder, program.cwd));
    const command = scratch.projectToCopy.inData(program.command);
    return { command, cwd, env: withVariables(env, { PYTHONPATH: pythonPath, PWD: cwd }) };
  }

  dispose(): void {
    this.scratch.dispose();
  }

  private async build({ env }: ProgramStart): Promise<string | undefined> {
    const { build, signal, onOutput } = this.options;
    if (build === undefined) return undefined;
    const cwd = this.scratch.copyOf(this.program.folder);
    const command = shellCommand(this.scratch.projectToCopy.inText(build));
    const { code, output } = await runToEnd(command, { cwd, env, limitMs: BUILD_LIMIT_MS, signal, onOutput });
    return code === 0 ? undefined : `The build failed: ${this.scratch.toCapture.inText(tellingLine(output))}`;
  }

  private async play(start: ProgramStart, kind: RunKind): Promise<TrialRun> {
    const { scratch, program, options } = this;
    const replay = program.replies.replay(scratch.toCopy);
    const calls = program.replies.list;
    const driver = await startDriver({
      recording: scratch.toCopy.inData(program.recording),
      launchTime: program.launchTime,
      calls,
      folder: scratch.notes,
      values: options.values,
      env: start.env,
    });
    const stopping = new AbortController();
    const stop = AbortSignal.any([stopping.signal, options.signal].filter((signal) => signal !== undefined));
    const report = (): void => {
      const { answered, unasked } = replay.progress();
      const questions = options.interactive && questionsOf(program.replies, unasked);
      options.onRun?.({ run: this.runs, kind, answered, calls: calls.length, questions });
    };
    const onCall = ({ outcome }: AnsweredCall): void => {
      // Edited code may reword a request. The recorded one will not come then, so it is not waited for.
      if (outcome === 'replayed' || (outcome === 'scripted' && kind !== 'control')) driver.onCall();
      if (replay.progress().strays.length > MOST_STRAYS) stopping.abort();
      report();
    };
    const launch = { command: start.command, cwd: start.cwd, time: program.launchTime };
    const { clockFile } = driver;
    const stage = await startStage({ launch, env: start.env, folder: scratch.notes, replay, clockFile, onCall });
    const staged = { ...start, env: withVariables(stage.env, driver.variables) };

    let ending: Ending;
    let sent: Awaited<ReturnType<typeof stage.stop>>;
    try {
      report();
      ending = options.interactive
        ? await runInteractively(staged, options.interactive, replay, stop)
        : await runUnattended(staged, driver, stop, options.onOutput);
    } finally {
      await driver.stop();
      sent = await stage.stop();
    }
    this.rejectRealCode(sent.exchanges);

    const isComplete = replay.progress().unasked.length === 0;
    if (kind === 'control' && isComplete && !ending.driveFailure) this.usualExitCode = ending.exitCode ?? 0;
    const session = movedSession(sent.exchanges, scratch.toCapture, options.prices);
    for (const skipped of sent.skipped) session.skip(skipped);
    const failure = failureOf(ending, this.usualExitCode);
    return {
      session,
      failure: failure && scratch.toCapture.inText(failure),
      isComplete,
      hasCrashed: Boolean(ending.exitCode),
    };
  }

  private rejectRealCode(exchanges: Exchange[]): void {
    const { folder } = this.program;
    const senders = new Set(exchanges.map(({ sentFrom }) => sentFrom?.file).filter((file) => file !== undefined));
    const real = [...senders].find((file) => !this.scratch.holds(file) && isInside(realPath(file), folder));
    if (real === undefined) return;
    throw new CannotTry(
      `The command ran ${real}, and not its copy. It has to run the current folder's code.`,
      'no-command',
    );
  }
}
