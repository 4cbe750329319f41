import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { RankedPart } from '../core/parts/part';
import type { MapView } from '../core/view/map';
import { jsonBytes, type JsonBytes } from '../core/base/json-bytes';
import type { Place, Summary } from '../api/editor/protocol';
import type { Actions } from './actions';
import type { Code } from './code';
import { locationOf } from './diagnostics';
import type { DiffPanel } from './diff-panel';
import type { FromMap, Revealed, ToMap } from './map-messages';
import type { FromWebview } from './messages';
import { inBackground } from './notify';
import type { OpenLog } from './open-log';
import { loadPanel } from './page';

const SHAPES_DISMISSED = 'cacheblame.shapesDismissed';

/** The cache map of the open log. */
export class MapPanel {
  private panel: vscode.WebviewPanel | undefined;
  private isReady = false;
  /** The state of the log that the page has, or is about to get. */
  private drawn: Summary | undefined;
  private latest: { summary: Summary; view: Promise<JsonBytes<MapView>> } | undefined;
  /** What the page itself selected last. Told of it late, the page would step back under a held key. */
  private pageSelection: number | null = null;
  private revealed: Revealed | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: OpenLog,
    private readonly code: Code,
    private readonly diff: DiffPanel,
    private readonly act: Actions,
  ) {
    let { source } = log;
    log.onChange(() => {
      if (log.source !== source) {
        this.pageSelection = null;
        this.post({ type: 'reset' });
      }
      source = log.source;
      if (!source) this.panel?.dispose();
      inBackground(this.draw());
    });
    log.onSelect(() => {
      // A log that is being replaced has no summary, and its page is reset.
      if (log.summary && log.selected !== this.pageSelection) this.postSelection();
    });
    code.onChange(() => this.post({ type: 'extras', extras: code.extras() }));
  }

  show(revealed: Revealed = {}): void {
    if (!this.log.source) throw new Error('Open a log, capture an agent or try the example first.');
    this.revealed = revealed;
    if (this.panel) {
      this.panel.reveal();
      this.postRevealed();
      return;
    }
    // The diff opens over the map, and the way back must find the map as it was.
    const options = { retainContextWhenHidden: true };
    this.restore(vscode.window.createWebviewPanel('cacheblame.map', 'Cache Map', vscode.ViewColumn.Active, options));
  }

  /** Takes over a panel, such as the one that was open before a reload. */
  restore(panel: vscode.WebviewPanel): void {
    if (this.panel || !this.log.source) return void panel.dispose();
    this.panel = panel;
    panel.onDidDispose(() => {
      this.panel = undefined;
      this.latest = undefined;
      this.isReady = false;
    });
    panel.onDidChangeViewState(() => inBackground(this.draw()));
    panel.webview.onDidReceiveMessage((message: FromWebview | FromMap) => inBackground(this.receive(message)));
    loadPanel(panel, this.context.extensionUri, 'map');
    // The rows are worked out while the page loads.
    if (this.log.summary) inBackground(this.viewOf(this.log.summary));
  }

  private viewOf(summary: Summary): Promise<JsonBytes<MapView>> {
    if (this.latest?.summary !== summary) this.latest = { summary, view: this.log.worker.call('map') };
    return this.latest.view;
  }

  private async draw(): Promise<void> {
    const { panel, log } = this;
    const { source, summary, isLoading } = log;
    if (!panel?.visible || !this.isReady || !source || !summary || summary === this.drawn) return;
    this.drawn = summary;
    panel.title = `Cache Map: ${source.title}`;
    const view = await this.viewOf(summary);
    const areShapesDismissed = this.context.globalState.get(SHAPES_DISMISSED, false);
    if (log.source === source) this.post({ type: 'view', view, isLoading, areShapesDismissed });
  }

  private async receive(message: FromWebview | FromMap): Promise<void> {
    const run = (command: string): Thenable<void> => vscode.commands.executeCommand(`cacheblame.${command}`);
    switch (message.type) {
      case 'ready':
        this.isReady = true;
        this.drawn = undefined;
        this.postSelection();
        this.postRevealed();
        this.post({ type: 'extras', extras: this.code.extras() });
        return this.draw();
      case 'ask':
        return this.answer(message.id, this.log.worker.call('askMap', message.name, message.args));
      case 'locatePart':
        return this.answer(message.id, this.nameOfPlace(message.part).then(jsonBytes));
      case 'showPartCode':
        return this.showPartCode(message.part);
      case 'selectTurn':
        this.pageSelection = message.turn;
        return this.act(message);
      case 'showDiff':
        return this.diff.show(message.compared);
      case 'showWhatIf':
        return run('whatIf');
      case 'capture':
        return run('openCaptureTerminal');
      case 'exportReport':
        return run('exportReport');
      case 'dismissShapes':
        return this.context.globalState.update(SHAPES_DISMISSED, true);
      default:
        return this.act(message);
    }
  }

  /** A question fails where the log has changed under it, and the page then asks anew. */
  private async answer(id: number, work: Promise<JsonBytes<unknown>>): Promise<void> {
    this.post({ type: 'answer', id, answer: await work.catch(() => undefined) });
  }

  private async nameOfPlace(part: RankedPart): Promise<string | null> {
    const place = await this.placeOf(part);
    return place ? `${basename(place.file)}:${place.range[0] + 1}` : null;
  }

  private async showPartCode(part: RankedPart): Promise<void> {
    const place = await this.placeOf(part);
    if (!place) throw new Error('No line in this folder matches that part any longer.');
    const { uri, range } = locationOf(place);
    await vscode.window.showTextDocument(uri, { selection: range });
  }

  private async placeOf(part: RankedPart): Promise<Place | undefined> {
    if (part.layer === 'messages') return undefined;
    const text = await this.log.worker.call('partText', part.lastTurn, part.id);
    return text === null ? undefined : this.code.locatePart(part, text);
  }

  private postSelection(): void {
    this.pageSelection = this.log.selected;
    this.post({ type: 'selection', turn: this.log.selected });
  }

  private postRevealed(): void {
    if (!this.isReady || !this.revealed) return;
    this.post({ type: 'reveal', revealed: this.revealed });
    this.revealed = undefined;
  }

  private post(message: ToMap): void {
    void this.panel?.webview.postMessage(message);
  }
}
