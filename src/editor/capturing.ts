import { join } from 'node:path';
import * as vscode from 'vscode';
import { startCapture, type Capture, type CaptureAddress, type Notice } from '../capture/capture';
import { discardIfEmpty, newCapturePath } from '../capture/store/files';
import type { UpstreamSources } from '../capture/upstreams';
import { agreedUpstreams } from './consent';
import { show } from './log-commands';
import { asPlainText, attempt } from './notify';
import type { OpenLog } from './open-log';

const ADDRESS = 'cacheblame.address';

export function captureFolder(context: vscode.ExtensionContext): string {
  return join(context.globalStorageUri.fsPath, 'captures');
}

/** This window's capture of the user's own agent. */
export class Capturing {
  file: string | undefined;
  private running: Promise<Capture> | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: OpenLog,
  ) {}

  get isOn(): boolean {
    return this.running !== undefined;
  }

  async start(): Promise<Capture> {
    if (!vscode.workspace.isTrusted) throw new Error('Trust this workspace to capture its requests.');
    const capture = await (this.running ??= this.launch().catch((error: unknown) => {
      this.setOff();
      throw error;
    }));
    if (this.file && this.log.source?.paths[0] !== this.file) {
      attempt(show(this.log, { title: 'Live capture', paths: [this.file], isCapture: true }));
    }
    return capture;
  }

  /** The variables that send a program's requests through the proxy. Starts the capture if it is off. */
  async variables(launch: UpstreamSources['launch']): Promise<Record<string, string>> {
    const capture = await this.start();
    return capture.environment(await agreedUpstreams(this.context.workspaceState, launch));
  }

  async stop(): Promise<void> {
    const { running, file } = this;
    if (!running || !file) return;
    this.setOff();
    const turns = await (await running).stop();
    if (turns === 0 && this.log.source?.paths[0] === file) this.log.close();
    await discardIfEmpty(file);
  }

  private async launch(): Promise<Capture> {
    const { context } = this;
    this.file = newCapturePath(captureFolder(context), vscode.workspace.name ?? 'capture');
    // Only the user's own setting counts: a workspace must not choose the proxy that a key passes through.
    const proxy = vscode.workspace.getConfiguration('http').inspect<string>('proxy')?.globalValue;
    const capture = await startCapture({
      script: context.asAbsolutePath('dist/proxy.js'),
      file: this.file,
      env: { ...(proxy && { HTTPS_PROXY: proxy }), ...process.env },
      address: context.workspaceState.get<CaptureAddress>(ADDRESS),
      onNotice: (notice) => this.tell(notice),
    });
    await context.workspaceState.update(ADDRESS, capture.address);
    await vscode.commands.executeCommand('setContext', 'cacheblame.isCapturing', true);
    this.changed.fire();
    return capture;
  }

  private tell({ kind, message }: Notice): void {
    if (kind === 'stopped') this.setOff();
    void vscode.window.showWarningMessage(asPlainText(message));
  }

  private setOff(): void {
    this.running = this.file = undefined;
    void vscode.commands.executeCommand('setContext', 'cacheblame.isCapturing', false);
    this.changed.fire();
  }
}
