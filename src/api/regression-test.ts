import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { wireFormatOf } from '../core/apis/endpoint';
import { asObject } from '../core/base/json';
import type { Finding } from '../core/findings/findings';
import type { KnownFinding } from '../core/gate/baseline';
import type { CauseId } from '../core/model/evidence';
import { redactCommand } from '../logs/credentials/command';
import { isSamePath, pathFrom, realPath } from '../system/paths';
import type { TrialOptions } from '../trial/options';
import type { CapturedProgram } from '../trial/program';
import type { ChangedFile } from './choice';
import { chosenFindings, programWith } from './fixing/subject';
import type { ProblemOptions } from './options';
import { portableCommand, portablePaths } from './regression/portable';
import { testText, type TestFile, type TestReply } from './regression/test-file';
import { workflowText } from './regression/workflow';
import { openSession } from './session';

export interface RegressionTestOptions extends ProblemOptions, Pick<TrialOptions, 'command' | 'driver' | 'build'> {
  /** The copy of Cacheblame that the workflow installs: a tarball, or a git URL with a commit or tag. */
  install: string;
  /** The causes of other findings, which the test lets pass. */
  allow?: CauseId[];
}

export const TEST_FOLDER = 'cacheblame-tests';

/** A side call's question may quote a whole chat, and its start is enough to know it by. */
const LONGEST_QUESTION = 120;
/** A window that trims in steps still cuts, on at most this share of the turns on which it slid. */
const STEPPED_SHARE = 0.5;

/** A test that replays a capture and fails on its finding, and a workflow that runs it. It writes and runs nothing. */
export async function regressionTest(
  logs: string[],
  options: RegressionTestOptions,
): Promise<{ files: ChangedFile[] }> {
  const session = await openSession(logs, options);
  const finding = chosenFindings(session, options)[0] ?? session.findings()[0];
  if (!finding) throw new Error('The log has no finding for a test to guard against.');
  const program = await programWith(finding, session, options);
  const { folder, codeFiles, recording } = program;
  const repository = repositoryOf(folder);
  const pathsFor = (name: string): [string, string] => [
    join(folder, TEST_FOLDER, `${name}.json`),
    join(repository, '.github', 'workflows', `cacheblame-${name}.yml`),
  ];
  let name: string = finding.cause;
  for (let n = 2; pathsFor(name).some((path) => existsSync(path)); n++) name = `${finding.cause}-${n}`;

  const [testFile, workflowFile] = pathsFor(name);
  const isPython = codeFiles.some((file) => file.endsWith('.py'));
  const secrets = recording.asks.map((ask) => ask.name);
  const workflow = workflowText({ name, repository, folder, testFile, install: options.install, isPython, secrets });
  const files = [
    { file: testFile, before: undefined, after: testText(testOf(program, finding, options)) },
    { file: workflowFile, before: undefined, after: workflow },
  ];
  return { files };
}

function testOf(program: CapturedProgram, finding: Finding, options: RegressionTestOptions): TestFile {
  const { build, allow = [] } = options;
  const command = options.driver ?? options.command ?? portableCommand(program);
  rejectSecrets([command, build ?? []].flat());
  const { folder, recording } = program;
  const known: KnownFinding[] = allow.filter((cause) => cause !== finding.cause).map((cause) => ({ cause }));
  if (finding.cause === 'history-trimmed') {
    known.push({ cause: finding.cause, mostTurns: Math.floor(STEPPED_SHARE * finding.turns.length) });
  }
  return portablePaths(program).inData({
    cacheblame: 'test',
    version: 1,
    guards: finding.title,
    command,
    build,
    folder: '..',
    cwd: pathFrom(folder, join(folder, program.cwd)),
    codeFiles: program.codeFiles,
    known,
    start: program.launchTime,
    end: program.capturedRun && Math.round(program.capturedRun.end),
    isTerminal: recording.isTerminal,
    services: recording.services,
    inputs: recording.inputs,
    replies: repliesOf(program),
  });
}

function rejectSecrets(command: string[]): void {
  if (redactCommand(command, []).join() === command.join()) return;
  throw new Error('The command holds a key or a password, and a test is committed. Read it from a variable instead.');
}

function repliesOf({ replies, turns }: CapturedProgram): TestReply[] {
  const stored: TestReply[] = [];
  for (const { n, time, durationMs, question, toolCalls } of replies.list) {
    const call = turns[n - 1]?.call;
    if (!call) continue;
    stored.push({
      question: question.slice(0, LONGEST_QUESTION),
      toolCalls,
      time,
      durationMs,
      format: wireFormatOf(call.exchange),
      model: call.model,
      response: asObject(call.exchange.response),
    });
  }
  return stored;
}

function repositoryOf(folder: string): string {
  for (let path = folder; dirname(path) !== path && !isSamePath(path, realPath(homedir())); path = dirname(path)) {
    if (existsSync(join(path, '.git'))) return path;
  }
  return folder;
}
