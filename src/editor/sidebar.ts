import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { adviceFor } from '../capture/clients';
import { fileOf } from '../logs/files/session-path';
import type { Actions } from './actions';
import type { Capturing } from './capturing';
import type { Code } from './code';
import type { FromWebview, ToSidebar } from './messages';
import type { OpenLog } from './open-log';
import { loadPage } from './page';

export class Sidebar implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  /** Null until the page has been sent anything. */
  private sent: OpenLog['overview'] | null = null;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly log: OpenLog,
    private readonly code: Code,
    private readonly capturing: Capturing,
    private readonly act: Actions,
  ) {
    for (const event of [log.onChange, code.onChange, log.onSelect, capturing.onChange]) event(() => this.draw());
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidDispose(() => {
      this.view = undefined;
      markFocus(false);
    });
    view.onDidChangeVisibility(() => (view.visible ? this.draw() : markFocus(false)));
    view.webview.onDidReceiveMessage((message: FromWebview) => {
      if (message.type === 'focus') return markFocus(message.hasFocus);
      if (message.type !== 'ready') return this.act(message);
      this.sent = null;
      this.draw();
    });
    loadPage(view.webview, this.extensionUri, 'sidebar');
  }

  private draw(): void {
    const { view, log, capturing } = this;
    if (!view?.visible || !log.source) return;
    const post = (message: ToSidebar): void => void view.webview.postMessage(message);
    const { paths } = log.source;
    const isLive = capturing.file !== undefined && paths[0] === capturing.file;
    view.title = isLive ? 'Live capture' : log.source.isCapture ? 'Stopped capture' : log.source.title;
    if (log.overview !== this.sent) post({ type: 'overview', overview: (this.sent = log.overview) });
    post({
      type: 'state',
      state: {
        title: log.source.title,
        key: JSON.stringify([log.source.title, paths]),
        isDeleted: !log.summary?.totals.turns && paths.length > 0 && !paths.some((path) => existsSync(fileOf(path))),
        isLoading: log.isLoading,
        waiting: isLive ? adviceFor(capturing.loaded, capturing.hasProxy ? undefined : 'the proxy') : null,
        expires: log.summary?.expires ?? null,
        selected: log.selected,
        extras: this.code.extras(),
      },
    });
  }
}

/** The key bindings need this, since the editor does not set `focusedView` for a webview. */
function markFocus(hasFocus: boolean): void {
  void vscode.commands.executeCommand('setContext', 'cacheblame.sidebarFocus', hasFocus);
}
