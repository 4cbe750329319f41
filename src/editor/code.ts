import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Marks, SourceApi, SourceEvent, Summary } from '../worker/protocol';
import { Remote } from '../worker/remote';
import { workspaceFolders } from './log-commands';
import type { FindingExtras } from './messages';
import { attempt, restarter, withLateProgress } from './notify';
import type { OpenLog } from './open-log';

const TYPING_MS = 150;
const MOST_FINDINGS = 20;
const IGNORE_FILES = /(^|[\\/])\.(git|cacheblame)?ignore$/;
const GENERATED = /[\\/](node_modules|\.git|__pycache__)[\\/]/;

/** The agent's source code, and the thread that lints it and finds the lines behind findings. */
export class Code implements vscode.Disposable {
  readonly worker: Remote<SourceApi, SourceEvent>;
  marks: Marks = { marks: [], blamed: {} };

  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly progressed = new vscode.EventEmitter<number>();
  private readonly listeners: vscode.Disposable[];
  private readonly touched = new Set<string>();
  /** What the thread was last asked to read, and last asked to look for. */
  private roots: string | undefined;
  private question: string | undefined;
  private isCancelled = false;
  private timer: NodeJS.Timeout | undefined;
  private queue = Promise.resolve();

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: OpenLog,
  ) {
    this.worker = new Remote(context.asAbsolutePath('dist/source-worker.js'), {
      onEvent: ({ share }) => this.progressed.fire(share),
      onCrash: restarter('code search', () => this.reopen()),
    });
    const watcher = vscode.workspace.createFileSystemWatcher('**');
    this.listeners = [
      watcher,
      ...[watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete].map((event) =>
        event((uri) => this.touch(uri)),
      ),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.touch(document.uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.touch(uri)),
      vscode.workspace.onDidRenameFiles(() => attempt(this.reopen())),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.schedule()),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration('cacheblame.lint') && this.schedule(),
      ),
      log.onChange(() => this.schedule()),
    ];
    this.schedule();
  }

  /** Resolves once the marks reflect every edit and finding so far. */
  settle(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const done = this.queue.then(() => this.refresh());
    this.queue = done.catch(() => undefined);
    return done;
  }

  finding(id: string | undefined): Summary['findings'][number] | undefined {
    return this.log.summary?.findings.find((finding) => finding.id === id);
  }

  extras(): Record<string, FindingExtras> {
    const extrasOf = (id: string): FindingExtras => {
      const blamed = this.marks.blamed[id];
      const mark = blamed?.mark;
      const place = blamed && (mark ? `${basename(mark.file)}:${mark.site.line}` : null);
      return { place, hasFix: blamed?.hasFix, saving: this.log.savings[id] };
    };
    return Object.fromEntries((this.log.summary?.findings ?? []).map(({ id }) => [id, extrasOf(id)]));
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const listener of this.listeners) listener.dispose();
    this.worker.dispose();
  }

  private touch({ scheme, fsPath }: vscode.Uri): void {
    if (scheme !== 'file' || this.roots === undefined || GENERATED.test(fsPath)) return;
    if (IGNORE_FILES.test(fsPath)) this.roots = undefined;
    this.touched.add(fsPath);
    this.schedule();
  }

  private schedule(): void {
    this.timer ??= setTimeout(() => attempt(this.settle()), TYPING_MS);
  }

  private reopen(): Promise<void> {
    this.roots = undefined;
    return this.settle();
  }

  private async refresh(): Promise<void> {
    const withLint = vscode.workspace.getConfiguration('cacheblame').get('lint', true);
    const open = (this.log.summary?.findings ?? []).filter(({ fixed }) => !fixed).slice(0, MOST_FINDINGS);
    const findings = open.map(({ id, evidence }) => ({ id, evidence }));
    const roots = this.log.source?.roots ?? workspaceFolders();
    const question = JSON.stringify([findings, withLint]);
    const isNeeded = roots.length > 0 && (withLint || findings.length > 0);
    if (isNeeded && this.roots !== roots.join()) await this.open(roots);
    if (!isNeeded || this.isCancelled) {
      [this.marks, this.question] = [{ marks: [], blamed: {} }, undefined];
    } else if (this.touched.size || question !== this.question) {
      const texts = new Map(
        vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === 'file').map((one) => [one.uri.fsPath, one]),
      );
      const files = [...this.touched].map((file) => ({ file, text: texts.get(file)?.getText() }));
      this.touched.clear();
      await this.worker.call('update', files);
      [this.marks, this.question] = [await this.worker.call('marks', findings, withLint), question];
    }
    this.changed.fire();
  }

  private async open(roots: string[]): Promise<void> {
    [this.roots, this.question, this.isCancelled] = [roots.join(), undefined, false];
    for (const { uri, isDirty } of vscode.workspace.textDocuments)
      if (isDirty && uri.scheme === 'file') this.touched.add(uri.fsPath);
    const cancel = (): void => {
      this.isCancelled = true;
      attempt(this.worker.call('cancel'));
    };
    // Lint alone is nothing that the user waits for, so it reads the source quietly.
    const reading = this.worker.call('open', roots);
    const shown = this.log.summary?.findings.length
      ? withLateProgress('Reading the source', reading, this.progressed.event, cancel)
      : reading;
    await shown.catch((error: unknown) => {
      const wasCancelled = this.isCancelled;
      this.isCancelled = true;
      if (!wasCancelled) throw error;
    });
  }
}
