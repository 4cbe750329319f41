import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { CauseId } from '../core/model/evidence';
import type { Part } from '../core/parts/part';
import { templateName } from '../core/view/template-name';
import type { Coverage, SourceMarks, Place, SourceApi, SourceEvent, Summary } from '../api/editor/protocol';
import type { Placements } from '../core/whatif/scenario';
import { Remote } from '../worker/remote';
import { workspaceFolders } from './log-commands';
import type { FindingExtras, FixResult } from './messages';
import { inBackground, restarter, showError, withLateProgress } from './notify';
import type { OpenLog } from './open-log';
import { Proofs } from './proofs';

const TYPING_MS = 150;
/** The editor's watcher misses some changes, such as those just after a reload. A proof must not outlive one. */
const RECHECK_MS = 10_000;
const IGNORE_FILES = /(^|[\\/])\.(git|cacheblame)?ignore$/;
const NO_SOURCE = /[\\/](node_modules|\.git|__pycache__)[\\/]|\.(jsonl?|ndjson|har|log)$/;

/** No folder could hold a line for these, so opening another is no help. */
const HAVE_NO_LINE: CauseId[] = ['unexplained', 'evicted'];

/** The agent's source code, and the thread that lints it and finds the lines behind findings. */
export class Code implements vscode.Disposable {
  readonly worker: Remote<SourceApi, SourceEvent>;
  /** Without the lines that have passed a trial. */
  marks: SourceMarks = { marks: [], blamed: {} };

  private found: SourceMarks = { marks: [], blamed: {} };
  private readonly proofs: Proofs;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  private readonly progressed = new vscode.EventEmitter<number>();
  private readonly listeners: vscode.Disposable[];
  private readonly touched = new Set<string>();
  /** The findings whose line has been found at some time. */
  private readonly located = new Set<string>();
  /** What the thread was last asked to read, and last asked to look for. */
  private roots: string | undefined;
  private question: string | undefined;
  /** Reading the source was cancelled, or failed. */
  private isUnread = false;
  private failure: unknown;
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
    this.proofs = new Proofs(context.workspaceState, log);
    const watcher = vscode.workspace.createFileSystemWatcher('**');
    const recheck = setInterval(() => this.notice(this.proofs.coveredFiles()), RECHECK_MS);
    this.listeners = [
      watcher,
      { dispose: () => clearInterval(recheck) },
      ...[watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete].map((event) =>
        event((uri) => this.touch(uri)),
      ),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.touch(document.uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.touch(uri)),
      vscode.workspace.onDidRenameFiles(() => inBackground(this.reopen())),
      vscode.window.onDidChangeVisibleTextEditors(() => this.schedule()),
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

  /** Reads files again. The watcher tells of a change late, and never outside the workspace. */
  notice(files: string[]): void {
    for (const file of files) this.touch(vscode.Uri.file(file));
  }

  /** The program that some files belong to, as it is now. Undefined where the source could not be read. */
  async cover(files: string[]): Promise<Coverage | undefined> {
    await this.settle();
    return this.isRead ? this.worker.call('cover', files) : undefined;
  }

  /** The line where a tool or a section of the system prompt is written. */
  async locatePart(part: Part, text: string): Promise<Place | undefined> {
    await this.settle();
    return this.isRead ? this.worker.call('locatePart', part, text) : undefined;
  }

  async isUnchanged(coverage: Coverage): Promise<boolean> {
    return this.isRead && this.worker.call('isUnchanged', coverage);
  }

  /** Keeps what is known of a finding for as long as the covered code stays. */
  async keep(finding: string, coverage: Coverage, result: FixResult): Promise<void> {
    await this.settle();
    await this.proofs.keep(finding, coverage, result, this.found.blamed[finding]?.mark);
    await this.settle();
  }

  extras(): Record<string, FindingExtras> {
    const extrasOf = (id: string): FindingExtras => {
      const inTemplate = this.finding(id)?.templateLine;
      if (inTemplate) return { place: `${templateName(inTemplate.file)}:${inTemplate.line}`, hasFix: false };
      if (this.finding(id)?.cause === 'template-rewrote') return { needsTemplate: true, hasFix: false };
      const canHaveLine = !HAVE_NO_LINE.some((cause) => cause === this.finding(id)?.cause);
      const blamed = this.marks.blamed[id];
      const mark = blamed?.mark;
      const place = blamed && (mark ? `${basename(mark.file)}:${mark.site.line}` : null);
      return {
        place: canHaveLine ? place : undefined,
        isOpen: blamed !== undefined,
        isEdited: place === null && this.located.has(id),
        result: this.proofs.resultOf(id),
        hasFix: blamed && blamed.fix !== undefined,
        saving: this.log.savings[id],
      };
    };
    return Object.fromEntries((this.log.summary?.findings ?? []).map(({ id }) => [id, extrasOf(id)]));
  }

  dispose(): void {
    clearTimeout(this.timer);
    for (const listener of this.listeners) listener.dispose();
    this.worker.dispose();
  }

  private get isRead(): boolean {
    return this.roots !== undefined && !this.isUnread;
  }

  private touch({ scheme, fsPath }: vscode.Uri): void {
    if (scheme !== 'file' || this.roots === undefined || NO_SOURCE.test(fsPath)) return;
    if (IGNORE_FILES.test(fsPath)) this.roots = undefined;
    this.touched.add(fsPath);
    this.schedule();
  }

  private schedule(): void {
    this.timer ??= setTimeout(() => inBackground(this.settle()), TYPING_MS);
  }

  private reopen(): Promise<void> {
    this.roots = undefined;
    return this.settle();
  }

  private async refresh(): Promise<void> {
    const withLint = vscode.workspace.getConfiguration('cacheblame').get('lint', true);
    const all = this.log.summary?.findings ?? [];
    const openFirst = [...all.filter(({ fixed }) => !fixed), ...all.filter(({ fixed }) => fixed)];
    const findings = openFirst.map(({ id, evidence, fixed }) => ({ id, evidence, fixed }));
    const roots = this.log.source?.roots ?? workspaceFolders();
    const openFiles = vscode.window.visibleTextEditors.map(({ document }) => document.uri.fsPath);
    const question = JSON.stringify([findings, withLint, openFiles]);
    const isNeeded = roots.length > 0 && (withLint || findings.length > 0);
    if (isNeeded && this.roots !== roots.join()) await this.open(roots);
    if (!isNeeded || this.isUnread) {
      this.found = { marks: [], blamed: {} };
      this.question = undefined;
    } else if ((await this.sendEdits()) || question !== this.question) {
      this.found = await this.worker.call('marks', findings, withLint, openFiles);
      this.question = question;
      const placements: Placements = {};
      for (const [id, { fix }] of Object.entries(this.found.blamed)) if (fix?.placement) placements[id] = fix.placement;
      if (findings.length) inBackground(this.log.worker.call('place', placements));
      for (const id of this.located) if (!(id in this.found.blamed)) this.located.delete(id);
      for (const { finding } of this.found.marks) if (finding) this.located.add(finding);
    }
    await this.proofs.check((coverage) => this.isUnchanged(coverage));
    this.marks = { ...this.found, marks: this.found.marks.filter((mark) => !this.proofs.hasPassed(mark)) };
    this.changed.fire();
    // Source that cannot be read matters to the user only once there is a finding to locate in it.
    if (this.failure && findings.length) showError(this.failure);
    if (findings.length) this.failure = undefined;
  }

  private async sendEdits(): Promise<boolean> {
    const documents = vscode.workspace.textDocuments.filter(({ uri, isDirty }) => isDirty && uri.scheme === 'file');
    const files = [...this.touched].map((file) => ({
      file,
      text: documents.find(({ uri }) => uri.fsPath === file)?.getText(),
    }));
    this.touched.clear();
    return files.length > 0 && this.worker.call('update', files);
  }

  private async open(roots: string[]): Promise<void> {
    this.roots = roots.join();
    this.question = undefined;
    this.isUnread = false;
    for (const { uri, isDirty } of vscode.workspace.textDocuments)
      if (isDirty && uri.scheme === 'file') this.touched.add(uri.fsPath);
    const cancel = (): void => {
      this.isUnread = true;
      inBackground(this.worker.call('cancel'));
    };
    // Lint alone is nothing that the user waits for, so it reads the source quietly.
    const reading = this.worker.call('open', roots);
    const shown = this.log.summary?.findings.length
      ? withLateProgress('Reading the source', reading, this.progressed.event, cancel)
      : reading;
    await shown.catch((error: unknown) => {
      if (!this.isUnread) this.failure = error;
      this.isUnread = true;
    });
  }
}
