import { writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { asksOf } from '../capture/input/recording';
import { plural } from '../core/base/format';
import { withoutBills } from '../core/compare/unbilled';
import { isKnown, knownFinding } from '../core/gate/baseline';
import { gate, holesIn, type Gate } from '../core/gate/gate';
import { totalsOf } from '../core/turns/totals';
import { shellCommand } from '../system/command';
import { realPath } from '../system/paths';
import type { TrialOptions } from '../trial/options';
import { planOf, requireConsent } from '../trial/consent';
import type { Program } from '../trial/program';
import { Moves } from '../trial/scratch/moves';
import { Trial, type TrialRun } from '../trial/trial';
import { publicOffence, type Check } from './check';
import { openSource } from './source';
import { HOME, PROJECT, readTest, testText, type TestFile } from './regression/test-file';
import { TestReplay } from './regression/test-replay';

export interface TestOptions extends TrialOptions {
  /** Accepts the findings of this run as known, and writes them into the test. */
  update?: boolean;
}

export interface TestResult extends Check {
  /** The project's folder, from which the lines of code are named. */
  folder: string;
}

/** Replays a regression test on the present code. It fails on any finding that the test does not list as known. */
export async function test(file: string, options: TestOptions = {}): Promise<TestResult> {
  const stored = await readTest(file);
  const program = programIn(stored, realPath(resolve(dirname(file), stored.folder)));
  const settings = { ...options, build: stored.build, mostRuns: 1, prices: {} };
  await requireConsent(planOf(program, [], 1, settings), options);
  const trial = new Trial(program, settings);
  const run = await trial.run(new Map(), 'edit').finally(() => trial.dispose());

  const turns = withoutBills(run.session);
  const result: Pick<Gate, 'offences' | 'breaches'> = turns.some(({ call }) => !call.failed)
    ? gate(turns, { allowed: [] })
    : { offences: [], breaches: [] };
  const breaches = [...failuresOf(run, stored), ...holesIn(run.session.skipped), ...result.breaches];
  let { known } = stored;
  const notes: string[] = [];
  if (options.update && !breaches.length) {
    known = result.offences.map(({ finding }) => ({ ...knownFinding(finding), mostTurns: finding.turns.length }));
    await writeFile(file, testText({ ...stored, known }));
    notes.push(`Wrote ${plural(known.length, 'known finding')} to ${file}.`);
  }
  const offences = result.offences.filter(({ finding }) => !isKnown(finding, known));
  for (const { finding } of result.offences.filter((offence) => !offences.includes(offence))) {
    notes.push(`${finding.title} (${finding.cause}): known.`);
  }
  const project = offences.length ? await openSource({ source: program.folder }) : undefined;
  return {
    version: 1,
    passed: !offences.length && !breaches.length,
    offences: offences.map((offence) => publicOffence(offence, project)),
    warnings: [],
    breaches,
    notes,
    totals: totalsOf(turns),
    folder: program.folder,
  };
}

function programIn(portable: TestFile, folder: string): Program {
  const here = new Moves([
    { from: PROJECT, to: folder },
    { from: HOME, to: homedir() },
  ]);
  const { command, cwd, codeFiles, start, end, isTerminal, services, inputs, replies } = here.inData(portable);
  return {
    command: typeof command === 'string' ? shellCommand(command) : command,
    folder,
    capturedFolder: folder,
    otherSpellings: [],
    cwd,
    codeFiles,
    launchTime: start,
    capturedRun: end === undefined ? undefined : { start, end },
    recording: { isTerminal, services, inputs, asks: asksOf(inputs), isCut: false },
    replies: {
      list: replies.map((reply, index) => ({ ...reply, n: index + 1 })),
      replay: (toCopy) => new TestReplay(toCopy.inData(replies)),
    },
  };
}

function failuresOf({ failure, session, isComplete }: TrialRun, { replies }: TestFile): string[] {
  if (failure) return [failure];
  const sent = session.turns().length;
  if (isComplete && sent === replies.length) return [];
  return [
    `The program sent ${plural(sent, 'request')}, which are not the ${replies.length} that the test recorded. If that is meant, record the test again.`,
  ];
}
