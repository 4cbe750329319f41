import * as vscode from 'vscode';
import type { Span } from '../../source/site';
import type { ProofApi } from '../../worker/proof-worker';
import { Remote } from '../../worker/remote';
import type { TrialEvent } from '../../api/editor/trial-api';
import type { Code } from '../code';
import type { Documents } from '../documents';
import { showError } from '../notify';
import type { OpenLog } from '../open-log';
import { reveal } from '../quick-fixes';
import { briefAgent } from './brief';
import { Chooser, type ChooserOptions } from './chooser';
import { compareLogs } from './compare-panel';
import { registerMcpServer } from './mcp';
import { showRecipe } from './recipe';
import { addRegressionTest } from './regression-test';
import type { Services } from './services';
import { subjectOf, type CommandTarget } from './subject';
import { VerdictPanel } from './verify';

/** Choosing a fix, proving it and keeping it, comparing runs, and handing a finding to a coding agent. */
export function registerProof(
  context: vscode.ExtensionContext,
  log: OpenLog,
  code: Code,
  documents: Documents,
): vscode.Disposable {
  const trialEvents = new vscode.EventEmitter<TrialEvent>();
  const worker = new Remote<ProofApi, TrialEvent>(context.asAbsolutePath('dist/proof-worker.js'), {
    onEvent: (event) => trialEvents.fire(event),
    onCrash: (reason) => showError(new Error(`Cacheblame's analysis stopped: ${reason}.`)),
  });
  const services: Services = { context, log, code, documents, worker, onTrialEvent: trialEvents.event };
  let chooser: Chooser | undefined;
  let verdict: VerdictPanel | undefined;

  /** Every finding leads somewhere: to its edits where it has any, and otherwise to the recipe. */
  async function chooseFix(target: CommandTarget, options: ChooserOptions): Promise<void> {
    const subject = await subjectOf(services, target);
    const isKnownToHaveNone = subject.finding && !code.marks.blamed[subject.finding.id]?.fix && !options.call;
    if (!subject.mark || isKnownToHaveNone) return showRecipe(services, subject);
    chooser?.dispose();
    await reveal(subject.mark, vscode.ViewColumn.One);
    const opened = new Chooser(services, subject, options);
    chooser = opened;
    let hasChoices = false;
    try {
      hasChoices = await opened.load();
    } finally {
      if (!hasChoices) opened.dispose();
    }
    if (!hasChoices) await showRecipe(services, subject);
  }

  const commands: Record<string, (target: CommandTarget, selected?: string) => Promise<void>> = {
    chooseFix: (target, selected) => chooseFix(target, { selected }),
    async pointAtRequest(target) {
      const call = await askForCall();
      if (call) await chooseFix(target, { call });
    },
    async verify(target) {
      const subject = await subjectOf(services, target);
      const client = subject.finding?.client;
      if (client) throw new Error(`${client} sent these requests, so there is no code of yours to try.`);
      verdict?.dispose();
      verdict = new VerdictPanel(services, subject);
      await verdict.trial.begin();
    },
    showRecipe: async (target) => showRecipe(services, await subjectOf(services, target)),
    briefAgent: async (target) => briefAgent(services, await subjectOf(services, target)),
    addRegressionTest: async (target) => addRegressionTest(services, await subjectOf(services, target)),
    compareRuns: () => compareLogs(services),
  };
  return vscode.Disposable.from(
    worker,
    registerMcpServer(services),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`cacheblame.${name}`, (given: CommandTarget | MenuContext, selected?: string) =>
        run(targetOf(given), selected).catch(showError),
      ),
    ),
  );
}

/** What a command gets from a finding's context menu in the sidebar. */
interface MenuContext {
  webviewSection: 'finding';
  finding: string;
}

function targetOf(given: CommandTarget | MenuContext): CommandTarget {
  return typeof given === 'object' && 'webviewSection' in given ? given.finding : given;
}

async function askForCall(): Promise<Span | undefined> {
  const message = 'Put the cursor in the call that sends this prompt to the model.';
  if (!(await vscode.window.showInformationMessage(message, 'Use This Call'))) return undefined;
  const editor = vscode.window.activeTextEditor;
  if (!editor) throw new Error('No file is open.');
  const { document, selection } = editor;
  const start = document.offsetAt(selection.active);
  return { file: document.uri.fsPath, start, end: start + 1, line: selection.active.line + 1 };
}
