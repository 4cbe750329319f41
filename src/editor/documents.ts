import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import type { CauseId } from '../core/model/evidence';

const SCHEME = 'cacheblame';
/** The editor reads a document again whenever it likes, so the newest few stay at hand. */
const MOST_KEPT_DOCUMENTS = 16;

/** Read-only documents that live in memory, so that a prompt is never written to disk to be shown. */
export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);

  constructor(private readonly extensionUri: vscode.Uri) {}

  add(name: string, text: string): vscode.Uri {
    // A tab that outlasts a reload keeps its address, which a new document must not get.
    const query = randomUUID();
    this.texts.set(query, text);
    for (const old of [...this.texts.keys()].slice(0, -MOST_KEPT_DOCUMENTS)) this.texts.delete(old);
    return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
  }

  provideTextDocumentContent({ query }: vscode.Uri): string {
    return this.texts.get(query) ?? 'This page is no longer kept. Open it again from Cacheblame.';
  }

  /** `link` is a path in `docs`, perhaps with the anchor of a heading. */
  async showManual(link: string): Promise<void> {
    const [name = '', fragment] = link.split('#');
    const page = vscode.Uri.joinPath(this.extensionUri, 'docs', name).with({ fragment });
    await vscode.commands.executeCommand('markdown.showPreview', page);
  }

  /** A cause's section of the docs. Its links lead nowhere from a page in memory, so only their words are kept. */
  async sectionOn(cause: CauseId): Promise<string> {
    const page = await readFile(vscode.Uri.joinPath(this.extensionUri, 'docs', 'causes.md').fsPath, 'utf8');
    const section = page.split(/^#{2,3} /m).find((text) => text.startsWith(`${cause}\n`));
    return section?.slice(cause.length).replace(/\[([^\]]+)\]\([^)]+\)/g, '$1') ?? '';
  }

  dispose(): void {
    this.registration.dispose();
  }
}
