import * as vscode from 'vscode';
import type { FromWebview } from '../messages';
import { inBackground } from '../notify';
import { loadPanel } from '../page';
import { reveal } from '../quick-fixes';
import { showRecipe } from './recipe';
import type { Services } from './services';
import type { Subject } from './subject';
import type { EditorTrial } from './trial';

const TITLES = { fix: 'Choose a Fix', verify: 'Try on Your Agent' };

export interface PanelContent {
  subject: Subject;
  trial: EditorTrial;
  draw(): void;
  receive?(message: FromWebview): Promise<void>;
  /** Some source file may have changed. */
  checkCode(): Promise<void>;
}

/** Opens a panel about one finding. It closes with the finding's log, and closing it stops its trial. */
export function openPanel(services: Services, page: keyof typeof TITLES, content: PanelContent): vscode.WebviewPanel {
  const { context, log, code } = services;
  const { subject, trial } = content;
  const { source } = log;
  const column = vscode.window.activeTextEditor ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
  const panel = vscode.window.createWebviewPanel(`cacheblame.${page}`, TITLES[page], column);

  const receive = async (message: FromWebview): Promise<void> => {
    if (message.type === 'ready') content.draw();
    if (message.type === 'showLine' && subject.mark) await reveal(subject.mark, vscode.ViewColumn.One);
    if (message.type === 'showRecipe') await showRecipe(services, subject);
    if (message.type === 'keepFixed') {
      await vscode.commands.executeCommand('cacheblame.addRegressionTest', subject.finding?.id);
    }
    await trial.receive(message);
    await content.receive?.(message);
  };
  const listeners = vscode.Disposable.from(
    panel.webview.onDidReceiveMessage((message: FromWebview) => inBackground(receive(message))),
    code.onChange(() => inBackground(content.checkCode())),
    log.onChange(() => {
      if (subject.finding && log.source !== source) panel.dispose();
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => {
      if (trial.view.step === 'untrusted') inBackground(trial.plan());
    }),
  );
  panel.onDidDispose(() => {
    listeners.dispose();
    trial.dismiss();
    inBackground(trial.stop());
  });
  loadPanel(panel, context.extensionUri, page);
  return panel;
}
