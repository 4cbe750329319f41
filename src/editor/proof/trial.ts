import * as vscode from 'vscode';
import { shellLine } from '../../core/base/shell-line';
import type { TrialPlan } from '../../trial/plan';
import type { TrialRefusal } from '../../api/editor/protocol';
import type { ValueOrRefusal, TrialEvent, WorkerTrialOptions } from '../../api/editor/trial-api';
import type { FromWebview, TrialInput, TrialView } from '../messages';
import { saveEdits, unsavedTexts } from '../unsaved';
import type { Services } from './services';
import type { Subject } from './subject';
import { askForInput, askForValues, inputsFor } from './trial-inputs';
import { TrialTerminal } from './trial-terminal';

/** What differs between trying edits and trying the code as it is. */
export interface TrialOwner {
  kind: 'choices' | 'verify';
  subject: Subject;
  options(): Partial<WorkerTrialOptions>;
  /** Notes the code that is about to run. */
  prepare(): Promise<void>;
  /** Runs what the user has agreed to, which is `plan` and nothing else. */
  run(options: WorkerTrialOptions, plan: TrialPlan): Promise<ValueOrRefusal<unknown>>;
  draw(): void;
}

let running: { trial: EditorTrial; done: Promise<unknown> } | undefined;
let output: vscode.OutputChannel | undefined;

/** Ends the trial that is running, and waits until its processes and its copy are gone. */
export async function stopTrial(): Promise<void> {
  const done = running?.done;
  await running?.trial.stop();
  await done?.catch(() => undefined);
}

/** The way from a plan, through the user's consent, to the end of the runs. */
export class EditorTrial {
  view: TrialView = { step: 'idle' };
  private isInteractive = false;
  private acceptsLoss = false;
  /** Goes up when a plan that is being worked out is no longer wanted. */
  private round = 0;

  constructor(
    private readonly services: Services,
    private readonly owner: TrialOwner,
  ) {}

  get isRunning(): boolean {
    return this.view.step === 'running';
  }

  async receive(message: FromWebview): Promise<void> {
    switch (message.type) {
      case 'plan':
        return this.begin();
      case 'run':
        return this.run();
      case 'stop':
        return this.stop();
      case 'dismiss':
        return this.dismiss();
      case 'give':
        return this.give(message.input);
      case 'sendByHand':
        this.isInteractive = this.owner.kind === 'verify';
        return this.plan();
      case 'acceptLoss':
        this.acceptsLoss = this.owner.kind === 'verify';
        return this.plan();
      case 'showOutput':
        return output?.show(true);
      case 'capture':
        return vscode.commands.executeCommand('cacheblame.openCaptureTerminal');
      case 'openFolder':
        return vscode.commands.executeCommand('vscode.openFolder');
      case 'manageTrust':
        return vscode.commands.executeCommand('workbench.trust.manage');
    }
  }

  /** Each new try starts unattended, and with no loss accepted. */
  begin(): Promise<void> {
    this.isInteractive = false;
    this.acceptsLoss = false;
    return this.plan();
  }

  /** Shows what would run. It runs nothing. */
  async plan(): Promise<void> {
    if (this.isRunning) return;
    this.round++;
    const { round } = this;
    const { logs, hasSource } = this.owner.subject;
    if (!logs.length) return this.show({ step: 'no-traffic' });
    if (!hasSource) return this.show({ step: 'no-folder' });
    if (!vscode.workspace.isTrusted) return this.show({ step: 'untrusted' });
    if (this.view.step !== 'consent') this.show({ step: 'planning' });
    const options = this.options();
    const planned = await this.services.worker.call('trialPlan', this.owner.kind, logs, options);
    if (round !== this.round) return;
    if ('refusal' in planned) return this.show({ step: 'refused', ...planned.refusal });
    const plan = planned.value;
    this.show({
      step: 'consent',
      plan,
      commandLine: shellLine(plan.command),
      origin: originOf(options),
      isInteractive: this.isInteractive,
      acceptsLoss: this.acceptsLoss,
    });
  }

  dismiss(): void {
    if (this.isRunning) return;
    this.round++;
    this.show({ step: 'idle' });
  }

  async stop(): Promise<void> {
    if (this.view.step !== 'running') return;
    this.show({ ...this.view, isStopping: true });
    await this.services.worker.call('stopTrial');
  }

  private options(): WorkerTrialOptions {
    const { subject } = this.owner;
    const loss = this.acceptsLoss ? 'text' : undefined;
    const unsaved = unsavedTexts(subject.options.source);
    return {
      ...subject.options,
      unsaved,
      ...this.owner.options(),
      ...inputsFor(subject),
      isInteractive: this.isInteractive,
      loss,
    };
  }

  private async give(input: TrialInput): Promise<void> {
    if (this.isRunning || !(await askForInput(this.owner.subject, input))) return;
    if (input === 'driver') this.isInteractive = false;
    await this.plan();
  }

  private async run(): Promise<void> {
    const agreed = this.view;
    if (agreed.step !== 'consent' || !vscode.workspace.isTrusted) return;
    const values = await askForValues(agreed.plan.asks);
    if (!values) return;
    await saveEdits(this.owner.subject.options.source);
    await this.owner.prepare();
    // The card may have been drawn again meanwhile. The worker runs nothing but the agreed plan.
    if (this.view.step !== 'consent') return;
    if (running) throw new Error('Another trial is running. Stop it, or wait for it to end.');

    output ??= vscode.window.createOutputChannel('Cacheblame Trial');
    output.clear();
    const terminal = new TrialTerminal(this.services);
    const listener = this.services.onTrialEvent((event) => this.follow(event));
    this.show({ step: 'running', mostRuns: agreed.plan.mostRuns, run: null, isStopping: false });
    const done = this.owner.run({ ...this.options(), values }, agreed.plan);
    running = { trial: this, done };
    let refusal: TrialRefusal | undefined;
    try {
      const result = await done;
      refusal = 'refusal' in result ? result.refusal : undefined;
    } finally {
      running = undefined;
      listener.dispose();
      terminal.dispose();
      this.show({ step: 'idle' });
    }
    // The plan has changed since the user saw it, so they are asked again.
    if (refusal?.reason === 'no-consent') await this.plan();
    else if (refusal && refusal.reason !== 'stopped') this.show({ step: 'refused', ...refusal });
  }

  private follow(event: TrialEvent): void {
    if (event.type === 'output') output?.append(event.text);
    if (event.type === 'run' && this.view.step === 'running') this.show({ ...this.view, run: event.run });
  }

  private show(view: TrialView): void {
    this.view = view;
    this.owner.draw();
  }
}

function originOf({ command, driver }: WorkerTrialOptions): 'capture' | 'command' | 'driver' {
  if (driver) return 'driver';
  return command ? 'command' : 'capture';
}
