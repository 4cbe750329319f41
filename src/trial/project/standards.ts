// Holds an edit to the project's own formatter, type check and tests, in the scratch copy.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { excerpt } from '../../core/base/format';
import { shellLine } from '../../core/base/shell-line';
import { shellCommand, type Command } from '../../system/command';
import { withVariables } from '../../system/environment';
import type { TrialOptions } from '../options';
import { problemLines, runToEnd, tellingLine, type Finished } from '../process';
import type { Program } from '../program';
import type { EditedFiles } from '../scratch/scratch';
import { startStage } from '../stage';
import type { Trial } from '../trial';
import { checksOf, isWorse } from './checks';
import { formattersOf, type Formatter } from './formatters';
import { ProjectTools } from './tools';

const CHECK_LIMIT_MS = 120_000;
const LONGEST_LINE = 200;

export interface CheckResult {
  /** The first check that the edit breaks, as a sentence. */
  failure?: string;
  /** A sentence for each check that ran out of time, and so shows nothing. */
  unfinished: string[];
}

export class Standards {
  private readonly formatters: Formatter[];
  private readonly checks: Command[];
  private readonly unedited = new Map<Command, Finished>();
  private readonly tooSlow = new Set<Command>();

  constructor(
    { folder, codeFiles }: Program,
    private readonly options: TrialOptions,
  ) {
    const tools = new ProjectTools(folder);
    const isPython = codeFiles.some((file) => file.endsWith('.py'));
    this.formatters = formattersOf(tools);
    this.checks =
      options.check === undefined ? checksOf(tools, isPython ? 'python' : 'javascript') : [shellCommand(options.check)];
  }

  commands(): string[] {
    return [...this.formatters.map(({ command }) => command), ...this.checks].map((command) => shellLine(command));
  }

  /** A formatter that would change the unedited files too is passed over, so that the diff holds only the edit. */
  async format(trial: Trial, edited: EditedFiles, originals: EditedFiles): Promise<EditedFiles> {
    const formatters = this.formatters.filter(({ files }) => [...edited.keys()].some((file) => files.test(file)));
    if (!formatters.length) return edited;
    const { scratch, program } = trial;
    const { env } = trial.lay(new Map());
    const { signal } = this.options;

    async function formatted({ command, files }: Formatter, texts: EditedFiles): Promise<EditedFiles> {
      const own = [...texts].filter(([file]) => files.test(file));
      if (!own.length) return texts;
      for (const [file, text] of own) scratch.write(file, text);
      const words = [...command, ...own.map(([file]) => scratch.copyOf(file))];
      await runToEnd(words, { cwd: scratch.copyOf(program.folder), env, limitMs: CHECK_LIMIT_MS, signal });
      const result = new Map(texts);
      for (const [file] of own) result.set(file, readFileSync(scratch.copyOf(file), 'utf8'));
      return result;
    }

    let result = edited;
    for (const formatter of formatters) {
      const control = await formatted(formatter, originals);
      const unformatted = [...originals.keys()].filter((file) => control.get(file) !== originals.get(file));
      const own = new Map([...result].filter(([file]) => !unformatted.includes(file)));
      result = new Map([...result, ...(await formatted(formatter, own))]);
    }
    return result;
  }

  async check(trial: Trial, edited: EditedFiles): Promise<CheckResult> {
    for (const command of this.checks.filter((check) => !this.tooSlow.has(check))) {
      const finished = await runCheck(trial, command, edited, this.options);
      if (finished.code === undefined) this.tooSlow.add(command);
      if (!finished.code) continue;
      const unedited = this.unedited.get(command) ?? (await runCheck(trial, command, new Map(), this.options));
      this.unedited.set(command, unedited);
      if (!isWorse(finished, unedited)) continue;
      const known = problemLines(unedited.output);
      const fresh = finished.output.split(/\r?\n/).filter((line) => !known.includes(line));
      const line = lineOf(trial, fresh.join('\n'));
      return { failure: `The edit breaks the project's own check, ${nameOf(command)}: ${line}`, unfinished: [] };
    }
    const seconds = CHECK_LIMIT_MS / 1000;
    return { unfinished: [...this.tooSlow].map((command) => `${nameOf(command)} did not end within ${seconds} s.`) };
  }
}

/** Runs the user's own check on the present code. With no unedited code to compare with, it has to pass. */
export async function failureOfCheck(trial: Trial, options: TrialOptions): Promise<string | undefined> {
  const { code, output } = await runCheck(trial, shellCommand(options.check ?? ''), new Map(), options);
  if (code === undefined) return `The check did not end within ${CHECK_LIMIT_MS / 1000} s.`;
  return code === 0 ? undefined : `The check fails: ${lineOf(trial, output)}`;
}

/** A test may call a model, so it runs offline as the program does. */
async function runCheck(trial: Trial, command: Command, edited: EditedFiles, options: TrialOptions): Promise<Finished> {
  const { scratch, program } = trial;
  const { signal, onOutput, onCheck } = options;
  onCheck?.(nameOf(command));
  const cwd = scratch.copyOf(program.folder);
  const { env } = trial.lay(edited);
  const stage = await startStage({ launch: { command, cwd, time: Date.now() }, env, folder: scratch.notes });
  try {
    const variables = withVariables(stage.env, { PWD: cwd, CI: 'true' });
    const words = scratch.projectToCopy.inData(command);
    return await runToEnd(words, { cwd, env: variables, limitMs: CHECK_LIMIT_MS, signal, onOutput });
  } finally {
    await stage.stop();
  }
}

function lineOf({ scratch }: Trial, output: string): string {
  return excerpt(scratch.toCapture.inText(tellingLine(output)), LONGEST_LINE);
}

function nameOf([program = '', ...args]: Command): string {
  return shellLine([basename(program), ...args]);
}
