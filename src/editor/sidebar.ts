import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { adviceFor } from '../capture/clients';
import { fileOf } from '../logs/files/session-path';
import type { LogSource } from '../api/editor/protocol';
import type { Actions } from './actions';
import type { AgentLogs } from './agent-logs';
import type { Capturing } from './capturing';
import type { Code } from './code';
import { workspaceFolders } from './log-commands';
import type { FromWebview, SidebarState, ToSidebar } from './messages';
import { inBackground } from './notify';
import type { OpenLog } from './open-log';
import { loadPage } from './page';
import { PartsFeed } from './parts-feed';

/** The view with the open log's sections, and with no log the list of coding agents' conversations. */
export class Sidebar implements vscode.WebviewViewProvider {
  private view: vscode.WebviewView | undefined;
  private readonly parts: PartsFeed;
  /** Null until the page has been sent anything. */
  private sent: OpenLog['overview'] | null = null;
  /** The page moves its selection at once. An echo would move it back while an arrow key is held down. */
  private selectedInPage: number | null = null;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly log: OpenLog,
    private readonly code: Code,
    private readonly capturing: Capturing,
    private readonly agentLogs: AgentLogs,
    private readonly act: Actions,
  ) {
    this.parts = new PartsFeed(log, (parts) => this.post({ type: 'parts', parts }));
    for (const event of [log.onChange, log.onSelect, code.onChange, capturing.onChange, agentLogs.onChange]) {
      event(() => this.draw());
    }
  }

  get isVisible(): boolean {
    return this.view?.visible ?? false;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    view.onDidDispose(() => {
      this.view = undefined;
      this.onHidden();
    });
    view.onDidChangeVisibility(() => (view.visible ? this.draw() : this.onHidden()));
    view.webview.onDidReceiveMessage((message: FromWebview) => this.receive(message));
    loadPage(view.webview, this.extensionUri, 'sidebar');
  }

  private receive(message: FromWebview): void {
    switch (message.type) {
      case 'ready':
        this.sent = null;
        this.selectedInPage = null;
        this.parts.restart();
        this.draw();
        return inBackground(this.agentLogs.look());
      case 'focus':
        return markFocus(message.hasFocus);
      case 'selectTurn':
        this.selectedInPage = message.turn;
        return this.act(message);
      case 'explainTurn':
        // An open map explains the selected turn itself, and the diff would cover it.
        return isMapShown() ? undefined : this.act({ type: 'showTurn', turn: message.turn });
      case 'watchParts':
        return this.parts.watch(message.isWatching);
      case 'watchAgentLogs':
        return this.agentLogs.watch('sidebar', message.isWatching);
      case 'openAgentLog':
        return inBackground(this.agentLogs.open(message.id));
      default:
        return this.act(message);
    }
  }

  /** The editor drops a page that is hidden. */
  private onHidden(): void {
    markFocus(false);
    this.parts.watch(false);
    this.agentLogs.watch('sidebar', false);
  }

  private draw(): void {
    const { view, log } = this;
    if (!view?.visible) return;
    view.title = this.titleOf(log.source);
    if (log.overview !== this.sent) this.post({ type: 'overview', overview: log.overview });
    this.sent = log.overview;
    if (log.selected !== this.selectedInPage) this.post({ type: 'selected', turn: log.selected });
    this.selectedInPage = log.selected;
    this.post({ type: 'agentLogs', logs: this.agentLogs.list() });
    this.post({ type: 'state', state: log.source ? this.stateOf(log.source) : null });
  }

  private titleOf(source: LogSource | undefined): string {
    if (!source) return 'Coding Agents';
    if (this.isBeingCaptured(source)) return 'Live capture';
    return source.isCapture ? 'Stopped capture' : source.title;
  }

  private stateOf(source: LogSource): SidebarState {
    const { log, capturing } = this;
    const { title, paths } = source;
    const isCapturing = this.isBeingCaptured(source);
    const advice = adviceFor(capturing.loaded, capturing.hasProxy ? undefined : 'the proxy');
    return {
      title,
      key: JSON.stringify([title, paths]),
      isDeleted: !log.summary?.totals.turns && paths.length > 0 && !paths.some((path) => existsSync(fileOf(path))),
      isLoading: log.isLoading,
      isLive: isCapturing || log.hasGrown,
      hasFolder: (source.roots ?? workspaceFolders()).length > 0,
      waiting: isCapturing ? { ...advice, hasRun: capturing.loaded.length > 0 } : null,
      expires: log.summary?.expires ?? null,
      extras: this.code.extras(),
    };
  }

  private isBeingCaptured({ paths }: LogSource): boolean {
    return this.capturing.file !== undefined && paths[0] === this.capturing.file;
  }

  private post(message: ToSidebar): void {
    void this.view?.webview.postMessage(message);
  }
}

export function isMapShown(): boolean {
  return vscode.window.tabGroups.all.some(({ activeTab }) => {
    const input = activeTab?.input;
    // The editor puts a prefix of its own before a panel's type.
    return input instanceof vscode.TabInputWebview && input.viewType.endsWith('cacheblame.map');
  });
}

/** The key bindings need this, since the editor does not set `focusedView` for a webview. */
function markFocus(hasFocus: boolean): void {
  void vscode.commands.executeCommand('setContext', 'cacheblame.sidebarFocus', hasFocus);
}
