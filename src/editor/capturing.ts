import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { startCapture, type Capture, type Notice, type ProxyAddress } from '../capture/capture';
import { clearChannel } from '../capture/hooks/channel';
import { hookVariables } from '../capture/hooks/environment';
import { installHooks } from '../capture/hooks/install';
import { discardIfEmpty, newCapturePath } from '../logs/store/files';
import { markRecording, recordingState, type Recording } from '../logs/store/recording';
import type { Upstreams } from '../capture/variables';
import { withVariables, type Environment } from '../system/environment';
import { isCaptureTerminal, terminalVariables } from './capture-terminals';
import { approvedUpstreams } from './consent';
import { show } from './log-commands';
import { asPlainText, inBackground } from './notify';
import type { OpenLog } from './open-log';

const ADDRESS = 'cacheblame.address';
const CHANNEL = 'cacheblame.channel';
const LATEST = 'cacheblame.capture';

/** What lets a capture go on after a reload or a stop. */
interface Latest {
  file: string;
  hasProxy: boolean;
}

interface Running {
  capture: Capture;
  recording: Recording;
}

export function captureFolder(context: vscode.ExtensionContext): string {
  return join(context.globalStorageUri.fsPath, 'captures');
}

/** This window's capture of the user's own agent. */
export class Capturing {
  /** Set while the capture is on. */
  file: string | undefined;
  /** The runtimes in which a hook has loaded. */
  loaded: string[] = [];
  private running: Promise<Running> | undefined;
  private stopping: Promise<unknown> | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onChange = this.changed.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: OpenLog,
  ) {}

  get isOn(): boolean {
    return this.running !== undefined;
  }

  get hasProxy(): boolean {
    return this.latest?.hasProxy ?? false;
  }

  /** While a capture terminal is open or a program is being debugged, this goes on with the latest capture. */
  async start(): Promise<Capture> {
    const isInUse = vscode.window.terminals.some(isCaptureTerminal) || vscode.debug.activeDebugSession !== undefined;
    const capture = await this.ensureOn(isInUse);
    if (this.file && this.log.source?.paths[0] !== this.file) {
      inBackground(show(this.log, { title: 'Capture', paths: [this.file], isCapture: true }));
    }
    return capture;
  }

  /** At start-up: goes on with a capture that was on before a reload, or whose terminal comes back. */
  async resume(): Promise<void> {
    if (!this.latest || this.isOn || !vscode.workspace.isTrusted) return;
    const state = await recordingState(this.latest.file);
    if (state === 'recording' || (state === 'left' && vscode.window.terminals.some(isCaptureTerminal))) {
      await this.ensureOn(true);
    }
  }

  /** The variables that load the hooks into a program whose own are `env`. Starts the capture if it is off. */
  async hookVariables(env: Environment): Promise<Record<string, string>> {
    return hookVariables(this.hooksFolder, (await this.start()).channel, env);
  }

  /** The variables that lead a program to the proxy. Starts the capture if it is off. */
  async proxyVariables(upstreams: Upstreams): Promise<Record<string, string>> {
    const capture = await this.start();
    const variables = await capture.proxy(upstreams);
    await this.context.workspaceState.update(ADDRESS, capture.address);
    await this.context.workspaceState.update(LATEST, { ...this.latest, hasProxy: true });
    this.changed.fire();
    return variables;
  }

  async stop(): Promise<void> {
    const { running, file } = this;
    if (!running || !file) return;
    this.setOff();
    const finish = async ({ capture, recording }: Running): Promise<void> => {
      await capture.stop();
      await recording.end();
      if ((await discardIfEmpty(file)) && this.log.source?.paths[0] === file) this.log.close();
    };
    this.stopping = running.then(finish);
    await this.stopping;
  }

  /** For a window that closes or reloads. Its agents run on, and keep their copies for a while. */
  async suspend(): Promise<void> {
    const running = await this.running;
    running?.recording.suspend();
    await running?.capture.suspend();
  }

  private get latest(): Latest | undefined {
    return this.context.workspaceState.get<Latest>(LATEST);
  }

  private get hooksFolder(): string {
    return join(this.context.globalStorageUri.fsPath, 'hooks');
  }

  private async ensureOn(goesOn: boolean): Promise<Capture> {
    if (!vscode.workspace.isTrusted) throw new Error('Trust this workspace to capture its requests.');
    this.running ??= this.launch(goesOn).catch((error: unknown) => {
      this.setOff();
      throw error;
    });
    return (await this.running).capture;
  }

  private async launch(goesOn: boolean): Promise<Running> {
    const { context } = this;
    const state = context.workspaceState;
    const earlier = goesOn ? this.latest : undefined;
    const latest = earlier ?? {
      file: newCapturePath(captureFolder(context), vscode.workspace.name ?? 'capture'),
      hasProxy: false,
    };
    const { file } = latest;
    this.file = file;
    await this.stopping?.catch(() => undefined);
    const id = state.get<string>(CHANNEL) ?? randomBytes(8).toString('hex');
    const channel = join(context.globalStorageUri.fsPath, 'channels', id);
    await Promise.all([
      state.update(CHANNEL, id),
      state.update(LATEST, latest),
      installHooks(context.asAbsolutePath('dist/hooks'), this.hooksFolder),
      earlier ?? clearChannel(channel),
    ]);

    // Only the user's own setting counts: a workspace must not choose the proxy that a key passes through.
    const proxy = vscode.workspace.getConfiguration('http').inspect<string>('proxy')?.globalValue;
    const capture = await startCapture({
      script: context.asAbsolutePath('dist/capture-thread.js'),
      file,
      env: withVariables(proxy ? { HTTPS_PROXY: proxy } : {}, process.env),
      channel,
      address: state.get<ProxyAddress>(ADDRESS),
      onNotice: (notice) => this.tell(notice),
      onLoaded: (runtimes) => {
        this.loaded = runtimes;
        this.changed.fire();
      },
    });
    // The same upstreams give the same base URLs, which an open terminal still has.
    if (latest.hasProxy) await capture.proxy(await approvedUpstreams(state, terminalVariables()));
    const recording = await markRecording(file);
    await vscode.commands.executeCommand('setContext', 'cacheblame.isCapturing', true);
    this.changed.fire();
    return { capture, recording };
  }

  private tell({ kind, message }: Notice): void {
    if (kind === 'stopped') inBackground(this.stop());
    void vscode.window.showWarningMessage(asPlainText(message));
  }

  private setOff(): void {
    this.running = undefined;
    this.file = undefined;
    this.loaded = [];
    void vscode.commands.executeCommand('setContext', 'cacheblame.isCapturing', false);
    this.changed.fire();
  }
}
