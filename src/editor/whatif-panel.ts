import * as vscode from 'vscode';
import type { Actions } from './actions';
import type { FromWebview, ToWhatIfPanel } from './messages';
import { attempt } from './notify';
import type { OpenLog } from './open-log';
import { loadPage } from './page';

/** The panel with the what-if scenarios and the tool loadout of the open log. */
export class WhatIfPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly log: OpenLog,
    private readonly act: Actions,
  ) {
    let { source, savings } = log;
    log.onChange(() => {
      if (log.source !== source) this.dispose();
      // New savings mean that the traffic has paused and its replay is at hand.
      else if (log.savings !== savings && this.panel?.visible) attempt(this.draw());
      ({ source, savings } = log);
    });
  }

  show(): void {
    if (!this.log.summary?.totals.turns) throw new Error('Open a log or capture some requests first.');
    if (this.panel) return this.panel.reveal();
    this.panel = vscode.window.createWebviewPanel('cacheblame.whatIf', 'What If', vscode.ViewColumn.Active, {
      enableFindWidget: true,
    });
    this.panel.iconPath = vscode.Uri.joinPath(this.extensionUri, 'media', 'icon.png');
    this.panel.onDidDispose(() => (this.panel = undefined));
    this.panel.webview.onDidReceiveMessage((message: FromWebview) =>
      message.type === 'ready' ? attempt(this.draw()) : this.act(message),
    );
    loadPage(this.panel.webview, this.extensionUri, 'whatif');
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private async draw(): Promise<void> {
    const message: ToWhatIfPanel = { type: 'page', page: await this.log.worker.call('whatIf') };
    await this.panel?.webview.postMessage(message);
  }
}
