import * as vscode from 'vscode';
import { invocationOf } from '../../system/command';
import type { ProgramStart } from '../../trial/options';
import { inBackground } from '../notify';
import type { Services } from './services';

/** Runs a trial's program in a terminal, where the user can type to it. */
export class TrialTerminal implements vscode.Disposable {
  private terminal: vscode.Terminal | undefined;
  private readonly listeners: vscode.Disposable;

  constructor({ worker, onTrialEvent }: Services) {
    this.listeners = vscode.Disposable.from(
      onTrialEvent((event) => {
        if (event.type === 'openTerminal') this.open(event.start);
        if (event.type === 'closeTerminal') this.terminal?.dispose();
      }),
      vscode.window.onDidCloseTerminal((closed) => {
        if (closed !== this.terminal) return;
        this.terminal = undefined;
        inBackground(worker.call('terminalClosed', closed.exitStatus?.code));
      }),
    );
  }

  dispose(): void {
    this.listeners.dispose();
    this.terminal?.dispose();
  }

  private open({ command, cwd, env }: ProgramStart): void {
    const { file: shellPath, args, isVerbatim } = invocationOf(command, cwd, env);
    // The editor quotes a list of arguments, and takes a string as it is.
    const shellArgs = isVerbatim ? args.join(' ') : args;
    const options = { name: 'Cacheblame trial', shellPath, shellArgs, cwd, env, strictEnv: true, isTransient: true };
    this.terminal = vscode.window.createTerminal(options);
    this.terminal.show();
  }
}
