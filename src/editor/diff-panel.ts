import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Source } from '../core/exchange';
import type { DiffPage, DiffTarget, JsonBytes } from '../worker/protocol';
import type { Actions } from './actions';
import type { Code } from './code';
import type { FromWebview, ToDiffPanel } from './messages';
import { attempt } from './notify';
import type { OpenLog } from './open-log';
import { loadPage } from './page';

/** The one diff panel, which shows one pair of turns at a time. */
export class DiffPanel implements vscode.Disposable {
  target: DiffTarget | undefined;
  private panel: vscode.WebviewPanel | undefined;
  private page: JsonBytes<DiffPage> | undefined;
  private sentFrom: Source | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly log: OpenLog,
    private readonly code: Code,
    private readonly act: Actions,
  ) {
    let { source, summary } = log;
    code.onChange(() => this.post({ type: 'extras', extras: code.extras() }));
    log.onChange(() => {
      const turn = this.turn;
      const isGone = log.source !== source || (turn ?? 0) > (log.summary?.totals.turns ?? 0);
      const isStale = log.summary !== summary;
      ({ source, summary } = log);
      if (turn !== null && isGone) this.dispose();
      else if (turn !== null && isStale && this.panel?.visible && this.target) attempt(this.load(this.target));
      this.post({ type: 'extras', extras: code.extras() });
    });
  }

  get turn(): number | null {
    return this.target && 'turn' in this.target ? this.target.turn : null;
  }

  async show(target: DiffTarget, preserveFocus = false): Promise<void> {
    const previous = this.target;
    this.target = target;
    const title = await this.load(target).catch((error: unknown) => {
      this.target = previous;
      throw error;
    });
    if (this.target !== target) return;
    this.panel ??= this.create(preserveFocus);
    this.panel.title = title;
    if (!preserveFocus || !this.panel.visible) this.panel.reveal(undefined, preserveFocus);
    this.changed.fire();
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private async load(target: DiffTarget): Promise<string> {
    const { worker } = this.log;
    const [{ title, page }, sentFrom] = await Promise.all([
      worker.call('diff', target),
      'turn' in target ? worker.call('sentFrom', target.turn) : undefined,
    ]);
    if (this.target === target) {
      this.sentFrom = sentFrom;
      this.post({ type: 'sentFrom', place: sentFrom ? `${basename(sentFrom.file)}:${sentFrom.line}` : null });
    }
    const isNew = this.target === target && !isDeepStrictEqual(page, this.page);
    if (isNew) this.post({ type: 'page', page: (this.page = page) });
    return title;
  }

  private create(preserveFocus: boolean): vscode.WebviewPanel {
    const column = { viewColumn: vscode.ViewColumn.Active, preserveFocus };
    const panel = vscode.window.createWebviewPanel('cacheblame.diff', '', column, { enableFindWidget: true });
    panel.iconPath = vscode.Uri.joinPath(this.extensionUri, 'media', 'icon.png');
    panel.webview.onDidReceiveMessage((message: FromWebview) => attempt(this.receive(message)));
    panel.onDidDispose(() => {
      this.panel = this.target = this.page = undefined;
      this.changed.fire();
    });
    loadPage(panel.webview, this.extensionUri, 'diff');
    return panel;
  }

  private async receive(message: FromWebview): Promise<void> {
    const { target, page } = this;
    if (!target || !page) return;
    if (message.type === 'ready') {
      this.post({ type: 'page', page });
      this.post({ type: 'extras', extras: this.code.extras() });
      await this.load(target);
    } else if (message.type === 'chunks') {
      const chunks = await this.log.worker.call('chunks', target, message.block);
      if (this.target === target) this.post({ type: 'chunks', block: message.block, chunks });
    } else if (message.type === 'showSender') {
      if (this.sentFrom) await showLine(this.sentFrom);
    } else {
      this.act(message);
    }
  }

  private post(message: ToDiffPanel): void {
    void this.panel?.webview.postMessage(message);
  }
}

async function showLine({ file, line }: Source): Promise<void> {
  // A log can name any path, and on Windows a look at a network share sends it the user's login.
  if (/^[\\/]{2}/.test(file) || !existsSync(file)) throw new Error(`${file} is not on this machine.`);
  const start = new vscode.Position(Math.max(0, line - 1), 0);
  await vscode.window.showTextDocument(vscode.Uri.file(file), { selection: new vscode.Range(start, start) });
}
