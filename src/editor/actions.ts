import * as vscode from 'vscode';
import type { FromWebview } from './messages';
import { inBackground } from './notify';
import type { OpenLog } from './open-log';

export type Actions = (message: FromWebview) => void;

const STEP_COMMANDS = {
  previous: 'previousTurn',
  next: 'nextTurn',
  previousMiss: 'previousMiss',
  nextMiss: 'nextMiss',
};

/** Carries out what a user asks for in any webview. */
export function actionsOn(log: OpenLog): Actions {
  const run = (command: string, ...args: unknown[]): void =>
    inBackground(vscode.commands.executeCommand(`cacheblame.${command}`, ...args));
  // What a chat template causes has its line and its fix in that template.
  const runOnCode = (command: string, finding: string): void => {
    const line = log.summary?.findings.find(({ id }) => id === finding)?.templateLine?.line;
    return line === undefined ? run(command, finding) : run('showTemplate', line);
  };
  return (message) => {
    switch (message.type) {
      case 'selectTurn':
        return inBackground(log.select(message.turn, message.shownConversation));
      case 'showTurn':
        return run('showTurn', message.turn, true, message.against);
      case 'showMap':
        return run('showMap', { part: message.part, showsShapes: message.showsShapes });
      case 'search':
        return run('search');
      case 'openFolder':
        return inBackground(vscode.commands.executeCommand('vscode.openFolder'));
      case 'setPrices':
        return inBackground(vscode.commands.executeCommand('workbench.action.openSettings', 'cacheblame.prices'));
      case 'step':
        return run(STEP_COMMANDS[message.step]);
      case 'choose':
        return inBackground(log.choose(message.conversation));
      case 'showCode':
        return runOnCode('showCode', message.finding);
      case 'fix':
        return runOnCode('chooseFix', message.finding);
      case 'chooseTemplate':
        return run('chooseTemplate');
      case 'showTemplate':
        return run('showTemplate', message.line);
      case 'verify':
        return run('verify', message.finding);
      case 'addTest':
        return run('addRegressionTest', message.finding);
      case 'showTopic':
        return run('showTopic', message.topic);
      case 'showCause':
        return run('showCause', message.cause);
      case 'openJson':
        return run(message.side === 'request' ? 'openRequest' : 'openResponse');
      case 'textDiff':
        return run('openTextDiff');
      case 'useProxy':
        return run('openProxyTerminal');
      case 'showSkipped':
        return inBackground(showSkipped(log, message.index));
    }
  };
}

async function showSkipped(log: OpenLog, index: number): Promise<void> {
  const skipped = log.summary?.skipped[index];
  if (!skipped) return;
  const selection = new vscode.Range(skipped.line - 1, 0, skipped.line - 1, 0);
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(skipped.file), { selection });
}
