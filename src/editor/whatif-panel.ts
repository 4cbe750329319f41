import * as vscode from 'vscode';
import type { Actions } from './actions';
import type { Code } from './code';
import type { FromWebview, ToWhatIfPanel } from './messages';
import { inBackground } from './notify';
import type { OpenLog } from './open-log';
import { loadPanel } from './page';

/** The panel with the what-if scenarios and the tool loadout of the open log, or of its chosen conversation. */
export class WhatIfPanel {
  private panel: vscode.WebviewPanel | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly log: OpenLog,
    private readonly code: Code,
    private readonly act: Actions,
  ) {
    let { source, savings, conversation } = log;
    code.onChange(() => this.post({ type: 'extras', extras: code.extras() }));
    log.onChange(() => {
      if (log.source !== source) this.panel?.dispose();
      if (log.conversation !== conversation) this.post({ type: 'page' });
      // New savings mean that the traffic has paused and its replay is at hand, or that the scope is another.
      if (log.savings !== savings && this.panel?.visible) inBackground(this.draw());
      ({ source, savings, conversation } = log);
    });
  }

  show(): void {
    if (!this.log.summary?.totals.turns) throw new Error('Open a log or capture some requests first.');
    if (this.panel) return this.panel.reveal();
    const options = { enableFindWidget: true };
    this.restore(vscode.window.createWebviewPanel('cacheblame.whatIf', 'What If', vscode.ViewColumn.Active, options));
  }

  /** Takes over a panel, such as the one that was open before a reload. */
  restore(panel: vscode.WebviewPanel): void {
    if (this.panel || !this.log.source) return void panel.dispose();
    this.panel = panel;
    panel.onDidDispose(() => {
      this.panel = undefined;
    });
    panel.webview.onDidReceiveMessage((message: FromWebview) =>
      message.type === 'ready' ? inBackground(this.draw()) : this.act(message),
    );
    loadPanel(panel, this.extensionUri, 'whatif');
  }

  private async draw(): Promise<void> {
    const page = await this.log.worker.call('whatIf');
    if (page) this.post({ type: 'page', page });
    this.post({ type: 'extras', extras: this.code.extras() });
  }

  private post(message: ToWhatIfPanel): void {
    void this.panel?.webview.postMessage(message);
  }
}
