import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { PriceOverrides } from '../core/cache/prices';
import type { Overview } from '../core/view/overview';
import type { CaptureApi } from '../api/editor/captures';
import type { MapApi } from '../api/editor/map-api';
import type { JsonBytes } from '../core/base/json-bytes';
import type { LogApi, LogEvent, LogSource, Summary } from '../api/editor/protocol';
import { Remote } from '../worker/remote';
import type { TemplateApi } from '../api/editor/template-api';
import { restarter, showError, withLateProgress } from './notify';
import { templateFile } from './template-setting';

const REMEMBERED = 'cacheblame.log';
const CHOSEN = 'cacheblame.conversation';

/** The log that the window shows, and the thread that analyses it. */
export class OpenLog implements vscode.Disposable {
  readonly worker: Remote<LogApi & CaptureApi & MapApi & TemplateApi, LogEvent>;
  source: LogSource | undefined;
  summary: Summary | undefined;
  overview: JsonBytes<Overview> | undefined;
  savings: Record<string, string> = {};
  isLoading = false;
  /** Turns have come in since it was read to its end. */
  hasGrown = false;
  /** The conversation that everything is scoped to. Null for the whole log. */
  conversation: number | null = null;
  /** The turn that the sidebar, the map and the diff all show. */
  selected: number | null = null;

  private readonly changed = new vscode.EventEmitter<void>();
  private readonly progressed = new vscode.EventEmitter<number>();
  private readonly reselected = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;
  readonly onSelect = this.reselected.event;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.worker = new Remote(context.asAbsolutePath('dist/log-worker.js'), {
      onEvent: (event) => this.receive(event),
      onCrash: restarter('analysis', async () => this.source && this.read(this.source, this.conversation)),
    });
  }

  /** The log that was open when the window was last closed: null if none was, undefined if none ever was. */
  get remembered(): LogSource | null | undefined {
    return this.context.workspaceState.get(REMEMBERED);
  }

  /** Paths that hold no log leave the open one alone. The log of the last window opens on the conversation it had. */
  async open(source: LogSource): Promise<void> {
    if (this.source && !source.isCapture) await this.worker.call('probe', source.paths);
    const isSame = isDeepStrictEqual([source.paths, source.title], [this.remembered?.paths, this.remembered?.title]);
    await this.read(source, isSame ? this.context.workspaceState.get(CHOSEN, null) : null);
  }

  async choose(conversation: number | null): Promise<void> {
    if (!this.source || conversation === this.conversation) return;
    this.conversation = conversation;
    this.savings = {};
    void this.context.workspaceState.update(CHOSEN, conversation);
    await this.worker.call('choose', conversation);
    const { selected } = this;
    if (conversation === null || selected === null) return;
    const own = await this.worker.call('conversationOf', selected);
    if (own !== this.conversation && selected === this.selected) this.setSelected(null);
  }

  /**
   * Opens nothing. Where a conversation is chosen and the turn belongs to another, that one is chosen instead.
   * A page passes the conversation that it shows. If it lags behind the choice it is ignored, or it would undo it.
   */
  async select(turn: number, shownConversation = this.conversation): Promise<void> {
    if (shownConversation !== this.conversation && (await this.hasConversation(this.conversation))) return;
    this.setSelected(turn);
    if (this.conversation === null) return;
    const own = await this.worker.call('conversationOf', turn);
    if (own !== undefined && turn === this.selected) await this.choose(own);
  }

  /** A remembered conversation may be gone from the log, and the pages then show all of it. */
  private async hasConversation(id: number | null): Promise<boolean> {
    return id !== null && (await this.worker.call('conversationOf', id)) === id;
  }

  private setSelected(turn: number | null): void {
    if (turn === this.selected) return;
    this.selected = turn;
    this.reselected.fire();
  }

  private async read(source: LogSource, conversation: number | null): Promise<void> {
    this.reset(source, conversation);
    try {
      const reading = this.worker.call('open', source, prices(), conversation, templateFile());
      await withLateProgress(`Reading ${source.title}`, reading, this.progressed.event, () => this.close());
    } catch (error) {
      // A log that was closed or replaced meanwhile has not failed.
      if (this.source !== source) return;
      this.reset(undefined);
      throw error;
    }
  }

  close(): void {
    if (!this.source) return;
    this.reset(undefined);
    this.worker.call('close').catch(showError);
  }

  async reprice(): Promise<void> {
    if (this.source) await this.worker.call('setPrices', prices());
  }

  dispose(): void {
    this.worker.dispose();
  }

  private reset(source: LogSource | undefined, conversation: number | null = null): void {
    this.source = source;
    this.conversation = conversation;
    this.summary = undefined;
    this.overview = undefined;
    this.savings = {};
    this.hasGrown = false;
    this.isLoading = source !== undefined;
    void this.context.workspaceState.update(REMEMBERED, source ?? null);
    void this.context.workspaceState.update(CHOSEN, conversation);
    void vscode.commands.executeCommand('setContext', 'cacheblame.hasLog', source !== undefined);
    void vscode.commands.executeCommand('setContext', 'cacheblame.isExample', source?.roots !== undefined);
    void vscode.commands.executeCommand('setContext', 'cacheblame.isCapture', source?.isCapture === true);
    this.setSelected(null);
    this.changed.fire();
  }

  private receive(event: LogEvent): void {
    if (!this.source) return;
    if (event.type === 'progress') return this.progressed.fire(event.share);
    if (event.type === 'error') return showError(new Error(event.message));
    if (event.type === 'update' && this.summary && !this.isLoading) {
      this.hasGrown ||= event.summary.totals.turns > this.summary.totals.turns;
    }
    if (event.type === 'savings') {
      this.savings = event.savings;
    } else {
      this.summary = event.summary;
      this.overview = event.overview;
      this.isLoading = !event.isComplete;
    }
    if (this.summary && (this.selected ?? 0) > this.summary.totals.turns) this.setSelected(null);
    this.changed.fire();
  }
}

export function prices(): PriceOverrides {
  // A setting comes as a proxy, which cannot cross to a thread.
  return JSON.parse(
    JSON.stringify(vscode.workspace.getConfiguration('cacheblame').get('prices', {})),
  ) as PriceOverrides;
}
