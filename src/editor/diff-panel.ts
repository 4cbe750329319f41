import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Source } from '../core/model/exchange';
import { isNetworkPath } from '../system/paths';
import type { JsonBytes } from '../core/base/json-bytes';
import type { DiffPage, DiffTarget } from '../api/editor/protocol';
import type { Actions } from './actions';
import type { Code } from './code';
import type { FromWebview, ToDiffPanel } from './messages';
import { inBackground } from './notify';
import type { OpenLog } from './open-log';
import { loadPanel } from './page';

const TARGET = 'cacheblame.diff';
const IS_SPLIT = 'cacheblame.isSplit';

/** The one diff panel, which shows one pair of turns at a time. */
export class DiffPanel {
  target: DiffTarget | undefined;
  private panel: vscode.WebviewPanel | undefined;
  private page: JsonBytes<DiffPage> | undefined;
  private title = '';
  private sentFrom: Source | undefined;
  /** A text to find, which waits for a page that is still starting. */
  private sought: string | undefined;
  private isReady = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: OpenLog,
    private readonly code: Code,
    private readonly act: Actions,
  ) {
    let { source, summary } = log;
    code.onChange(() => this.postExtras());
    log.onSelect(() => {
      const isOtherTurn = this.turn !== null && this.turn !== log.selected;
      if (isOtherTurn && log.selected !== null) inBackground(this.turnTo({ turn: log.selected }));
    });
    log.onChange(() => {
      const turn = this.turn;
      const isGone = log.source !== source || (turn ?? 0) > (log.summary?.totals.turns ?? 0);
      const isStale = log.summary !== summary;
      ({ source, summary } = log);
      if (turn !== null && isGone) this.panel?.dispose();
      else if (turn !== null && isStale) inBackground(this.refresh(turn));
      this.postExtras();
    });
  }

  get turn(): number | null {
    return this.target && 'turn' in this.target ? this.target.turn : null;
  }

  /** With `sought`, the panel unfolds that text and scrolls to it. */
  async show(target: DiffTarget, preserveFocus = false, sought?: string): Promise<void> {
    if (!(await this.turnTo(target))) return;
    const panel = this.panel ?? this.create(preserveFocus);
    if (!preserveFocus || !panel.visible) panel.reveal(undefined, preserveFocus);
    this.sought = sought;
    this.postSought();
  }

  /** Takes over the panel that was open before a reload, once its log is read. */
  async restore(panel: vscode.WebviewPanel): Promise<void> {
    const target = this.context.workspaceState.get<DiffTarget>(TARGET);
    if (!target || this.panel) return void panel.dispose();
    this.adopt(panel);
    await this.turnTo(target).catch(() => void panel.dispose());
  }

  /** False where a later call has overtaken this one. */
  private async turnTo(target: DiffTarget): Promise<boolean> {
    const previous = this.target;
    this.target = target;
    try {
      if ('turn' in target) await this.log.select(target.turn);
      await this.load(target);
    } catch (error) {
      if (this.target === target) this.target = previous;
      throw error;
    }
    if (this.target !== target) return false;
    void this.context.workspaceState.update(TARGET, target);
    return true;
  }

  /** The log has changed, or another conversation was chosen, whose latest miss is then shown. */
  private async refresh(turn: number): Promise<void> {
    const { log, target } = this;
    const own = log.conversation === null ? null : await log.worker.call('conversationOf', turn);
    const shown = log.summary?.shown;
    if (!target || this.target !== target) return;
    if (own !== log.conversation && shown?.conversation && shown.latestMiss)
      await this.turnTo({ turn: shown.latestMiss });
    else if (this.panel?.visible) await this.load(target);
  }

  private async load(target: DiffTarget): Promise<void> {
    const { worker } = this.log;
    const [{ title, page }, sentFrom] = await Promise.all([
      worker.call('diff', target),
      'turn' in target ? worker.call('sentFrom', target.turn) : undefined,
    ]);
    if (this.target !== target) return;
    this.title = title;
    this.sentFrom = sentFrom;
    if (this.panel) this.panel.title = title;
    this.post({ type: 'sentFrom', place: sentFrom ? `${basename(sentFrom.file)}:${sentFrom.line}` : null });
    if (isDeepStrictEqual(page, this.page)) return;
    this.page = page;
    this.post({ type: 'page', page });
  }

  private create(preserveFocus: boolean): vscode.WebviewPanel {
    const column = { viewColumn: vscode.ViewColumn.Active, preserveFocus };
    return this.adopt(vscode.window.createWebviewPanel('cacheblame.diff', this.title, column));
  }

  private adopt(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    const { extensionUri } = this.context;
    panel.webview.onDidReceiveMessage((message: FromWebview) => inBackground(this.receive(message)));
    panel.onDidChangeViewState(() => {
      if (!panel.visible) this.isReady = false;
    });
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.target = undefined;
      this.page = undefined;
      this.isReady = false;
    });
    loadPanel(panel, extensionUri, 'diff');
    this.panel = panel;
    return panel;
  }

  private async receive(message: FromWebview): Promise<void> {
    const { target, page } = this;
    const { worker } = this.log;
    if (!target) return;
    switch (message.type) {
      case 'ready':
        this.isReady = true;
        this.post({ type: 'split', isSplit: this.context.workspaceState.get(IS_SPLIT, false) });
        if (page) this.post({ type: 'page', page });
        this.postExtras();
        this.postSought();
        return this.load(target);
      case 'chunks':
        return this.post({
          type: 'chunks',
          key: message.key,
          chunks: await worker.call('chunks', target, message.blocks),
        });
      case 'find':
        return this.post({ ...message, type: 'found', blocks: await worker.call('blocksWith', target, message.text) });
      case 'split':
        return this.context.workspaceState.update(IS_SPLIT, message.isSplit);
      case 'swap':
        return 'files' in target ? this.show({ files: [target.files[1], target.files[0]] }) : undefined;
      case 'capture':
        return vscode.commands.executeCommand('cacheblame.openCaptureTerminal');
      case 'showSender':
        return this.sentFrom && showLine(this.sentFrom);
      default:
        return this.act(message);
    }
  }

  private postSought(): void {
    if (!this.isReady || this.sought === undefined) return;
    this.post({ type: 'find', text: this.sought });
    this.sought = undefined;
  }

  private postExtras(): void {
    this.post({ type: 'extras', extras: this.code.extras() });
  }

  private post(message: ToDiffPanel): void {
    void this.panel?.webview.postMessage(message);
  }
}

async function showLine({ file, line }: Source): Promise<void> {
  // A log can name any path, and on Windows a look at a network share sends it the user's login.
  if (isNetworkPath(file) || !existsSync(file)) throw new Error(`${file} is not on this machine.`);
  const start = new vscode.Position(Math.max(0, line - 1), 0);
  await vscode.window.showTextDocument(vscode.Uri.file(file), { selection: new vscode.Range(start, start) });
}
