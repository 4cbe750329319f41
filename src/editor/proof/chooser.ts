import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Span } from '../../source/site';
import type { TrialPlan } from '../../trial/plan';
import type { ViewedChoice } from '../../api/editor/choice-view';
import type { Coverage } from '../../api/editor/protocol';
import type { ValueOrRefusal, WorkerTrialOptions } from '../../api/editor/trial-api';
import type { FromWebview, ToChooser } from '../messages';
import { AppliedEdit } from './applied-edit';
import { openPanel } from './panel';
import type { Services } from './services';
import { headingOf, resultOf, type Subject } from './subject';
import { EditorTrial } from './trial';

export interface ChooserOptions {
  /** The id of the choice to show first. */
  selected?: string;
  /** The request that the user has pointed at. */
  call?: Span;
}

/** The edit that was applied last. It follows the editor's undo also once its chooser is closed. */
let latestEdit: AppliedEdit | undefined;

/** Lists the edits for a finding, tries them, and applies one. */
export class Chooser implements vscode.Disposable {
  readonly trial: EditorTrial;
  private panel: vscode.WebviewPanel | undefined;
  private choices: ViewedChoice[] | null = null;
  private readonly unticked = new Set<string>();
  /** The user's own selection. Without one, the recommended choice is shown. */
  private selected: string | undefined;
  private readonly call: Span | undefined;
  /** The code that the choices and their trials started from. */
  private offeredFor: Coverage | undefined;
  private applied: { id: string; edit: AppliedEdit; coverage: Coverage | undefined } | undefined;
  private codeState: 'offered' | 'applying' | 'applied' | 'changed' = 'offered';

  constructor(
    private readonly services: Services,
    readonly subject: Subject,
    { selected, call }: ChooserOptions,
  ) {
    this.selected = selected;
    this.call = call;
    this.trial = new EditorTrial(services, {
      kind: 'choices',
      subject,
      options: () => ({ call, edits: this.unticked.size ? this.ticked : undefined }),
      prepare: () => this.services.code.settle().then(() => this.checkCode()),
      run: (options, plan) => this.run(options, plan),
      draw: () => this.draw(),
    });
    this.panel = openPanel(services, 'fix', this);
    this.panel.onDidDispose(() => {
      this.panel = undefined;
    });
  }

  /** Works out the choices, and says whether there are any. */
  async load(): Promise<boolean> {
    const { logs, options } = this.subject;
    this.choices = await this.services.worker.call('choices', logs, { ...options, call: this.call });
    this.offeredFor = await this.cover();
    this.draw();
    return this.choices.length > 0;
  }

  draw(): void {
    const views = this.choices?.map(({ view }) => view) ?? null;
    const shown = views?.find(({ id }) => id === this.selected) ?? views?.find((view) => view.isRecommended);
    const page: ToChooser = {
      heading: headingOf(this.services, this.subject),
      choices: views,
      selected: (shown ?? views?.[0])?.id ?? null,
      ticked: this.ticked,
      applied: this.codeState === 'applied' ? (this.applied?.id ?? null) : null,
      isOutdated: this.codeState === 'changed',
      trial: this.trial.view,
    };
    void this.panel?.webview.postMessage(page);
  }

  async receive(message: FromWebview): Promise<void> {
    switch (message.type) {
      case 'select':
        this.selected = message.choice;
        return this.draw();
      case 'tick':
        return this.tick(message.choice, message.isTicked);
      case 'apply':
        return this.apply(message.choice);
      case 'undo':
        return this.applied?.edit.undo();
      case 'openDiff':
        return this.openDiff(message.choice);
      case 'refresh':
        return vscode.commands.executeCommand('cacheblame.chooseFix', this.subject.finding?.id ?? this.markNow());
      case 'tryApplied':
        return vscode.commands.executeCommand('cacheblame.verify', this.subject.finding?.id ?? this.subject.mark);
    }
  }

  async checkCode(): Promise<void> {
    const { code } = this.services;
    if (!this.offeredFor || this.codeState === 'applying') return;
    const isAsOffered = await code.isUnchanged(this.offeredFor);
    const isAsApplied = this.applied?.coverage !== undefined && (await code.isUnchanged(this.applied.coverage));
    if (isAsOffered) this.codeState = 'offered';
    else this.codeState = isAsApplied ? 'applied' : 'changed';
    if (!isAsOffered) this.trial.dismiss();
    this.draw();
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private get ticked(): string[] {
    return (this.choices ?? []).map(({ view }) => view.id).filter((id) => !this.unticked.has(id));
  }

  private find(id: string): ViewedChoice | undefined {
    return this.choices?.find(({ view }) => view.id === id);
  }

  /** The line may have moved since the chooser opened. */
  private markNow(): Subject['mark'] {
    const { mark } = this.subject;
    if (!mark) return undefined;
    const distanceOf = (other: typeof mark): number => Math.abs(other.site.line - mark.site.line);
    const alike = this.services.code.marks.marks.filter(
      ({ file, site }) => file === mark.file && site.cause === mark.site.cause,
    );
    return alike.sort((a, b) => distanceOf(a) - distanceOf(b))[0] ?? mark;
  }

  private cover(): Promise<Coverage | undefined> {
    const edited = (this.choices ?? []).flatMap(({ files }) => files.map(({ file }) => file));
    return this.services.code.cover([...this.subject.files, ...edited]);
  }

  private async tick(id: string, isTicked: boolean): Promise<void> {
    if (isTicked) this.unticked.delete(id);
    else if (this.ticked.length > 1) this.unticked.add(id);
    await this.trial.plan();
  }

  private async run(options: WorkerTrialOptions, plan: TrialPlan): Promise<ValueOrRefusal<unknown>> {
    const { worker, onTrialEvent } = this.services;
    this.selected = undefined;
    this.forgetTrials(() => true);
    const listener = onTrialEvent((event) => event.type === 'choices' && this.update(event.choices));
    try {
      const result = await worker.call('tryChoices', this.subject.logs, options, plan);
      if ('value' in result) this.update(result.value);
      return result;
    } finally {
      listener.dispose();
      this.forgetTrials(({ view }) => view.state === 'waiting' || view.state === 'running');
    }
  }

  /** Rows never change places. */
  private update(latest: ViewedChoice[]): void {
    const fresh = latest.filter(({ view }) => !this.find(view.id));
    const known = (this.choices ?? []).map((old) => latest.find(({ view }) => view.id === old.view.id) ?? old);
    this.choices = [...known, ...fresh];
    this.draw();
  }

  private forgetTrials(isForgotten: (choice: ViewedChoice) => boolean): void {
    for (const choice of (this.choices ?? []).filter(isForgotten)) {
      choice.view = { ...choice.view, state: 'not-tried', outcome: null, isRecommended: false };
    }
  }

  private async apply(id: string): Promise<void> {
    const { code } = this.services;
    await code.settle();
    await this.checkCode();
    const choice = this.find(id);
    if (!choice || this.codeState !== 'offered' || this.trial.isRunning) return;
    this.codeState = 'applying';
    this.trial.dismiss();
    try {
      latestEdit?.dispose();
      const edit = new AppliedEdit(choice.files);
      latestEdit = edit;
      await edit.apply();
      code.notice(choice.files.map(({ file }) => file));
      const coverage = await this.cover();
      this.applied = { id, edit, coverage };
      this.selected = id;
      const { outcome } = choice.view;
      const result = outcome ? resultOf(this.subject, outcome) : { state: 'untried' as const };
      if (this.subject.finding && coverage) await code.keep(this.subject.finding.id, coverage, result);
    } finally {
      this.codeState = 'offered';
      await this.checkCode();
    }
  }

  private async openDiff(id: string): Promise<void> {
    const { documents } = this.services;
    const choice = this.find(id);
    if (!choice) return;
    const changes = choice.files.map(({ file, before, after }) => [
      vscode.Uri.file(file),
      documents.add(basename(file), before ?? ''),
      documents.add(basename(file), after),
    ]);
    await vscode.commands.executeCommand('vscode.changes', choice.view.title, changes);
  }
}
