import * as vscode from 'vscode';
import type { Mark, Place, PlacedFix } from '../worker/protocol';
import type { Code } from './code';
import { locationOf } from './diagnostics';
import type { FromWebview, ToFixPanel } from './messages';
import { attempt } from './notify';
import { loadPanel } from './page';

/** `call` is the request that the user has pointed at. */
export interface Offer {
  mark: Mark;
  fix: PlacedFix;
  call?: Place;
}

/** Shows what a fix changes, for the model and in the code, and applies all of it or none. */
export class FixPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly code: Code,
  ) {}

  show(offer: Offer): void {
    this.dispose();
    const panel = vscode.window.createWebviewPanel('cacheblame.fix', 'Fix Preview', vscode.ViewColumn.Beside);
    panel.webview.onDidReceiveMessage(({ type }: FromWebview) => {
      if (type === 'ready') return attempt(this.draw(panel, offer));
      panel.dispose();
      if (type === 'apply') attempt(this.apply(offer));
    });
    loadPanel(panel, this.extensionUri, 'fix');
    this.panel = panel;
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private async draw({ webview }: vscode.WebviewPanel, { mark, fix }: Offer): Promise<void> {
    const { title, note, doubt, files } = fix;
    const message: ToFixPanel = { title, note, doubt, files, saving: await this.code.savingOf(mark.finding, fix) };
    await webview.postMessage(message);
  }

  private async apply({ mark, fix, call }: Offer): Promise<void> {
    await this.code.settle();
    const { fixes } = await this.code.worker.call('remedies', mark.site, call);
    if (!fixes.some(({ edits }) => JSON.stringify(edits) === JSON.stringify(fix.edits)))
      throw new Error('The code has changed since this fix was offered.');
    const edit = new vscode.WorkspaceEdit();
    for (const { text, creates, ...place } of fix.edits) {
      const { uri, range } = locationOf(place);
      if (creates) edit.createFile(uri, { contents: Buffer.from(text) });
      else edit.replace(uri, range, text);
    }
    if (!(await vscode.workspace.applyEdit(edit, { isRefactoring: true })))
      throw new Error('The editor could not apply this fix.');
    // The editor saves a refactoring by itself only where it spans several files.
    const [only, another] = edit.entries();
    if (only && !another && vscode.workspace.getConfiguration('files.refactoring').get('autoSave'))
      await vscode.workspace.save(only[0]);
  }
}
