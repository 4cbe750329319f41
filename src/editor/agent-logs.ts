import { hash } from 'node:crypto';
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Totals } from '../core/turns/totals';
import type { FoundConversation } from '../logs/discovery/conversations';
import type { LogApi } from '../api/editor/protocol';
import { Remote } from '../worker/remote';
import { show, workspaceFolders } from './log-commands';
import type { AgentLog } from './messages';
import { inBackground } from './notify';
import { prices, type OpenLog } from './open-log';

/** The agents' folders may not exist yet and hold every workspace's logs, so they are polled and not watched. */
const POLL_MS = 5000;
/** A log that keeps growing is read again for its cost no more often than this. */
const REREAD_MS = 60_000;

const CLIENTS: Record<FoundConversation['client'], string> = {
  'claude-code': 'Claude Code',
  cline: 'Cline',
  codex: 'Codex',
  copilot: 'Copilot Chat',
  'gemini-cli': 'Gemini CLI',
  'kilo-code': 'Kilo Code',
  opencode: 'OpenCode',
  pi: 'pi',
  'roo-code': 'Roo Code',
};

interface Reading {
  /** Null where the log could not be read. */
  totals: Totals | null;
  modified: number;
  time: number;
}

/** The conversations that coding agents had in this workspace, with what each cost. */
export class AgentLogs implements vscode.Disposable {
  private found: FoundConversation[] = [];
  private readonly readings = new Map<string, Reading>();
  /** The views that show the list, or would if it had an entry. */
  private readonly watchers = new Set<string>();
  /** A thread of its own, so that the open log never waits for another. It runs only while there is a log to read. */
  private readonly reader: Remote<Pick<LogApi, 'totals'>, never>;
  private isReading = false;
  private readonly timer: NodeJS.Timeout;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: OpenLog,
  ) {
    this.reader = new Remote(context.asAbsolutePath('dist/log-worker.js'), { onEvent() {}, onCrash() {} });
    // A failure was shown when the view opened, and is not shown again every few seconds.
    this.timer = setInterval(() => this.watchers.size > 0 && void this.look().catch(() => undefined), POLL_MS);
  }

  list(): AgentLog[] {
    return this.found.map(({ path, client, title, modified }) => ({
      id: idOf(path),
      title,
      client: CLIENTS[client],
      modified,
      totals: this.readings.get(path)?.totals ?? null,
      isOpen: isDeepStrictEqual(this.log.source?.paths, [path]),
    }));
  }

  watch(view: string, isWatching: boolean): void {
    if (isWatching) {
      this.watchers.add(view);
      inBackground(this.look());
    } else this.watchers.delete(view);
  }

  async open(id: string): Promise<void> {
    const conversation = this.found.find(({ path }) => idOf(path) === id);
    if (conversation) await show(this.log, { title: conversation.title, paths: [conversation.path] });
  }

  async look(): Promise<void> {
    const { storageUri, globalStorageUri } = this.context;
    const latest = await this.log.worker.call('discover', {
      home: homedir(),
      env: { ...process.env },
      workspaces: workspaceFolders(),
      storage: storageUri && dirname(storageUri.fsPath),
      globalStorage: dirname(globalStorageUri.fsPath),
    });
    if (!isDeepStrictEqual(latest, this.found)) {
      this.found = latest;
      await vscode.commands.executeCommand('setContext', 'cacheblame.hasConversations', latest.length > 0);
      this.changed.fire();
    }
    if (!this.isReading) await this.readCosts();
  }

  /** The prices have changed. */
  forgetCosts(): void {
    this.readings.clear();
  }

  dispose(): void {
    clearInterval(this.timer);
    this.reader.dispose();
  }

  private async readCosts(): Promise<void> {
    this.isReading = true;
    for (const { path, modified } of this.found) {
      const known = this.readings.get(path);
      const isFresh = known && (known.modified === modified || Date.now() - known.time < REREAD_MS);
      if (isFresh || this.watchers.size === 0) continue;
      // Opening the log says why it cannot be read.
      const totals = await this.reader.call('totals', path, prices()).catch(() => null);
      this.readings.set(path, { totals, modified, time: Date.now() });
      this.changed.fire();
    }
    this.reader.dispose();
    this.isReading = false;
  }
}

/** A webview names no file. */
function idOf(path: string): string {
  return hash('sha256', path);
}
