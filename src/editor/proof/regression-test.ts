// Keeps a proven fix: a lock file from the run that passed, and a workflow that checks each change against it.
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { shellLine } from '../../core/base/format';
import type { Launch } from '../../core/model/exchange';
import type { Proof } from './context';

export type Program = Pick<Launch, 'command' | 'cwd'>;

const LOCK = 'cacheblame.lock.json';
const WORKFLOW = '.github/workflows/cacheblame.yml';

export async function addRegressionTest({ worker }: Proof, program: Program, run: string): Promise<void> {
  const root = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(program.cwd))?.uri.fsPath;
  if (!root) throw new Error('The agent ran outside this workspace.');
  const present = [LOCK, WORKFLOW].filter((name) => existsSync(join(root, name)));
  const question = `Replace ${present.join(' and ')}?`;
  if (present.length && !(await vscode.window.showWarningMessage(question, { modal: true }, 'Replace'))) return;
  await worker.call('check', [run], { lock: join(root, LOCK), update: true });
  const file = join(root, WORKFLOW);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, workflowFor(program, root));
  await vscode.window.showTextDocument(vscode.Uri.file(file));
}

function workflowFor({ command: [program = '', ...args], cwd }: Program, root: string): string {
  const pathFrom = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, '/') || '.';
  const portable = args.map((arg) => (arg.startsWith(root + sep) ? pathFrom(cwd, arg) : arg));
  const command = shellLine([isAbsolute(program) ? basename(program, '.exe') : program, ...portable]);
  // JSON is YAML, and GitHub would evaluate ${{ … }}.
  const scalar = (text: string): string => JSON.stringify(text.replaceAll('${{', "${{ '${{' }}"));
  return `name: Prompt cache
on: [push, pull_request]
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Add the steps that install the agent's dependencies, and put cacheblame on the path.
      - run: ${scalar(`cacheblame run --offline --out $RUNNER_TEMP/agent.jsonl -- ${command}`)}
        working-directory: ${scalar(pathFrom(root, cwd))}
      - run: cacheblame check $RUNNER_TEMP/agent.jsonl --source . --lock ${LOCK}
`;
}
