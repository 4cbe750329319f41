import * as vscode from 'vscode';
import type { CauseId } from '../core/evidence';

const SCHEME = 'cacheblame';
/** The editor reads a document again whenever it likes, so the newest few stay at hand. */
const KEPT = 16;

/** Read-only documents that live in memory, so that a prompt is never written to disk to be shown. */
export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);

  constructor(private readonly extensionUri: vscode.Uri) {}

  add(name: string, text: string): vscode.Uri {
    const query = String(this.count++);
    this.texts.set(query, text);
    this.texts.delete(String(this.count - KEPT));
    return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
  }

  provideTextDocumentContent({ query }: vscode.Uri): string {
    return this.texts.get(query) ?? '';
  }

  async showCause(cause: CauseId): Promise<void> {
    const page = vscode.Uri.joinPath(this.extensionUri, 'docs', 'causes.md').with({ fragment: cause });
    await vscode.commands.executeCommand('markdown.showPreview', page);
  }

  dispose(): void {
    this.registration.dispose();
  }
}
