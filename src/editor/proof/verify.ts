// Runs the recorded conversation again on the edited code, and shows the two runs side by side.
import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { shellLine } from '../../core/base/format';
import { discardIfEmpty, newCapturePath } from '../../logs/store/files';
import { captureFolder } from '../capturing';
import { workspaceFolders } from '../log-commands';
import { prices } from '../open-log';
import { showComparison } from './compare-panel';
import type { Proof } from './context';
import { addRegressionTest, type Program } from './regression-test';

const REPLAY = 'The model’s answers come from the recording, so it costs nothing. The agent’s tools really run.';

export async function verify(proof: Proof, finding: string | undefined): Promise<void> {
  const { context, log, code, worker } = proof;
  const { source } = log;
  if (source?.roots) return vscode.commands.executeCommand('cacheblame.rerunExample');
  const [before, another] = source?.paths ?? [];
  const [folder] = workspaceFolders();
  if (!before || another) throw new Error('Open the one capture or log that shows the fault first.');
  if (!folder || !vscode.workspace.isTrusted) throw new Error('Verify runs your agent, so it needs a trusted folder.');

  const launch = await log.worker.call('launch', finding);
  const isWhole = launch && !launch.command.some((word) => word.includes('[redacted]'));
  const program = isWhole ? await confirmed(launch) : await askForProgram(launch?.cwd ?? folder);
  if (!program || !(await vscode.workspace.saveAll())) return;

  const after = newCapturePath(captureFolder(context), `${vscode.workspace.name}-verify`);
  const options = ['--replay', before, '--out', after];
  await runTask([context.asAbsolutePath('dist/cli.js'), 'run', ...options, '--', ...program.command], program.cwd);
  await discardIfEmpty(after);
  if (!existsSync(after)) throw new Error('The agent sent no request. Its output is in the terminal.');
  const runs = [launch ? { file: before, launch: launch.time } : before, after];
  // A workspace may be too large to read, and the traffic is worth comparing all the same.
  const isRead = Object.values(code.extras()).some(({ place }) => place !== undefined);
  const root = isRead ? vscode.workspace.getWorkspaceFolder(vscode.Uri.file(program.cwd))?.uri.fsPath : undefined;
  const comparison = await worker.call('compare', runs, { source: root, prices: prices() });
  showComparison(context, comparison, ['Before', 'After'], () => addRegressionTest(proof, program, after));
  const cured = comparison.faults.flatMap(({ id, status }) => (status === 'cured' ? id : []));
  await code.markVerified(source, comparison.passed ? cured : []);
}

/** The command comes from a file, so the user sees it before it runs. */
async function confirmed(program: Program): Promise<Program | undefined> {
  const detail = `${shellLine(program.command)}\nin ${program.cwd}\n\n${REPLAY}`;
  const question = 'Save your edits and run the agent again?';
  const answer = await vscode.window.showInformationMessage(
    question,
    { modal: true, detail },
    'Run',
    'Run Another Command',
  );
  if (answer === 'Run Another Command') return askForProgram(program.cwd);
  return answer && program;
}

async function askForProgram(cwd: string): Promise<Program | undefined> {
  const line = await vscode.window.showInputBox({
    title: 'Which command starts the agent?',
    prompt: REPLAY,
    placeHolder: 'python agent.py',
    ignoreFocusOut: true,
  });
  const shell = process.platform === 'win32' ? ['cmd', '/c'] : ['sh', '-c'];
  return line ? { command: [...shell, line], cwd } : undefined;
}

/** A task takes the user's typing, as many agents need, and keeps its output when it ends. */
async function runTask(args: string[], cwd: string): Promise<void> {
  const command = new vscode.ProcessExecution(process.execPath, args, { cwd, env: { ELECTRON_RUN_AS_NODE: '1' } });
  const task = new vscode.Task({ type: 'process' }, vscode.TaskScope.Workspace, 'Verify', 'Cacheblame', command, []);
  task.presentationOptions = { clear: true, echo: false, focus: true };
  const execution = await vscode.tasks.executeTask(task);
  await new Promise<void>((resolve) => {
    const listener = vscode.tasks.onDidEndTask((event) => {
      if (event.execution !== execution) return;
      listener.dispose();
      resolve();
    });
  });
}
