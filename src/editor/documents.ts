import * as vscode from 'vscode';
import type { CauseId } from '../core/evidence';

const SCHEME = 'cacheblame';

/** Read-only documents that live in memory, so that a prompt is never written to disk to be shown. */
export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private count = 0;
  private readonly registrations = [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, this),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.texts.delete(uri.query)),
  ];

  constructor(private readonly extensionUri: vscode.Uri) {}

  add(name: string, text: string): vscode.Uri {
    const query = String(this.count++);
    this.texts.set(query, text);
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
    for (const registration of this.registrations) registration.dispose();
  }
}
