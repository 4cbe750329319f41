import type * as vscode from 'vscode';
import type { Outcome } from '../../core/model/outcome';
import type { TrialPlan } from '../../trial/plan';
import type { Coverage } from '../../api/editor/protocol';
import type { ValueOrRefusal, WorkerTrialOptions } from '../../api/editor/trial-api';
import type { ToVerdictPanel } from '../messages';
import { openPanel } from './panel';
import type { Services } from './services';
import { headingOf, resultOf, type Subject } from './subject';
import { EditorTrial } from './trial';

/** Tries the code as it is on the recorded conversation, and shows the verdict on one finding. */
export class VerdictPanel implements vscode.Disposable {
  readonly trial: EditorTrial;
  private panel: vscode.WebviewPanel | undefined;
  private outcome: Outcome | null = null;
  /** The code that the last trial ran. */
  private tried: Coverage | undefined;
  private isOutdated = false;

  constructor(
    private readonly services: Services,
    readonly subject: Subject,
  ) {
    this.trial = new EditorTrial(services, {
      kind: 'verify',
      subject,
      options: () => ({}),
      prepare: () => this.prepare(),
      run: (options, plan) => this.run(options, plan),
      draw: () => this.draw(),
    });
    this.panel = openPanel(services, 'verify', this);
    this.panel.onDidDispose(() => {
      this.panel = undefined;
    });
  }

  draw(): void {
    const { outcome, isOutdated } = this;
    const heading = headingOf(this.services, this.subject);
    const page: ToVerdictPanel = { heading, outcome, isOutdated, trial: this.trial.view };
    void this.panel?.webview.postMessage(page);
  }

  async checkCode(): Promise<void> {
    if (!this.tried) return;
    this.isOutdated = !(await this.services.code.isUnchanged(this.tried));
    this.draw();
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private async prepare(): Promise<void> {
    this.outcome = null;
    this.tried = await this.services.code.cover(this.subject.files);
    this.isOutdated = false;
  }

  private async run(options: WorkerTrialOptions, plan: TrialPlan): Promise<ValueOrRefusal<Outcome>> {
    const { code, worker } = this.services;
    const { logs, finding } = this.subject;
    const result = await worker.call('verify', logs, options, plan);
    if ('refusal' in result) return result;
    this.outcome = result.value;
    if (finding && this.tried) await code.keep(finding.id, this.tried, resultOf(this.subject, result.value));
    return result;
  }
}
