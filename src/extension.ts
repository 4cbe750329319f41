import * as vscode from 'vscode';
import type { CauseId } from './core/model/evidence';
import type { Direction } from './core/view/steps';
import { actionsOn } from './editor/actions';
import { AgentLogs } from './editor/agent-logs';
import { registerAlerts } from './editor/alerts';
import {
  copyClientSettings,
  openCaptureTerminal,
  openProxyTerminal,
  registerCaptureTargets,
} from './editor/capture-targets';
import { Capturing } from './editor/capturing';
import { Code } from './editor/code';
import { forgetConsent } from './editor/consent';
import { registerDiagnostics } from './editor/diagnostics';
import { compareFiles, diffTurns, diffTwoTurns, openJson, openTextDiff, stepTo } from './editor/diff-commands';
import { DiffPanel } from './editor/diff-panel';
import { Documents } from './editor/documents';
import { registerLintView } from './editor/lint-view';
import { followFolder, followProjectLogs, openLog, resume } from './editor/log-commands';
import { exportReport } from './editor/map-export';
import type { Revealed } from './editor/map-messages';
import { MapPanel } from './editor/map-panel';
import { TOPICS, type Topic } from './editor/manual';
import { inBackground, showError } from './editor/notify';
import { OpenLog } from './editor/open-log';
import { registerProof } from './editor/proof/register';
import { stopTrial } from './editor/proof/trial';
import { registerQuickFixes, showCode } from './editor/quick-fixes';
import { searchLog } from './editor/search';
import { isMapShown, Sidebar } from './editor/sidebar';
import { registerRecording, registerStatus } from './editor/status';
import { exportLog, manageCaptures } from './editor/stored-captures';
import { chooseTemplate, followTemplateSetting, showTemplate } from './editor/template-commands';
import { registerTemplateDiagnostics } from './editor/template-diagnostics';
import { openWalkthrough, registerWelcome } from './editor/welcome';
import { WhatIfPanel } from './editor/whatif-panel';

let capturing: Capturing | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const { extensionUri } = context;
  const log = new OpenLog(context);
  const code = new Code(context, log);
  const act = actionsOn(log);
  const diff = new DiffPanel(context, log, code, act);
  const map = new MapPanel(context, log, code, diff, act);
  const whatIf = new WhatIfPanel(extensionUri, log, code, act);
  const documents = new Documents(extensionUri);
  const capture = new Capturing(context, log);
  capturing = capture;
  const agentLogs = new AgentLogs(context, log);
  const sidebar = new Sidebar(extensionUri, log, code, capture, agentLogs, act);
  const step = (where: Direction): Promise<void> => stepTo(log, diff, where, sidebar.isVisible || isMapShown());

  const commands: Record<string, (...args: never[]) => unknown> = {
    openLog: (clicked?: vscode.Uri, selected?: vscode.Uri[]) => openLog(log, clicked, selected),
    followProjectLogs: () => followProjectLogs(log),
    followFolder: () => followFolder(log),
    closeLog: () => log.close(),
    exportLog: () => exportLog(log),
    showMap: (revealed?: Revealed) => map.show(revealed),
    exportReport: () => exportReport(log, code),
    diffTurns: () => diffTurns(log, diff),
    diffTwoTurns: () => diffTwoTurns(log, diff),
    previousTurn: () => step('previous'),
    nextTurn: () => step('next'),
    previousMiss: () => step('previousMiss'),
    nextMiss: () => step('nextMiss'),
    search: () => searchLog(log, diff),
    compareFiles: (_clicked?: vscode.Uri, selected?: vscode.Uri[]) => compareFiles(diff, selected),
    openRequest: () => openJson(log, diff, documents, 'request'),
    openResponse: () => openJson(log, diff, documents, 'response'),
    openTextDiff: () => openTextDiff(log, diff, documents),
    showTurn: (turn: number, preserveFocus?: boolean, against?: number) => diff.show({ turn, against }, preserveFocus),
    showCause: (cause: CauseId) => documents.showManual(`causes.md#${cause}`),
    openManual: () => documents.showManual('README.md'),
    showTopic: (topic: Topic) => documents.showManual(TOPICS[topic]),
    whatIf: () => whatIf.show(),
    showCode: (finding: string) => showCode(code, finding),
    chooseTemplate: () => chooseTemplate(log),
    showTemplate: (line?: number) => showTemplate(log, documents, line),
    startCapture: () => capture.start(),
    stopCapture: () => capture.stop(),
    openCaptureTerminal: () => openCaptureTerminal(capture),
    openProxyTerminal: () => openProxyTerminal(capture, context.workspaceState),
    copyClientSettings: () => copyClientSettings(capture, context.workspaceState),
    manageCaptures: () => manageCaptures(context, log, capture),
    forgetConsent: () => forgetConsent(context.workspaceState),
    walkthrough: () => openWalkthrough(context),
    // The example brings a server with it, which activation need not load.
    tryExample: async () => (await import('./editor/example')).tryExample(context, log),
    rerunExample: async () => (await import('./editor/example')).rerunExample(context, log),
  };

  context.subscriptions.push(
    log,
    code,
    documents,
    vscode.window.registerWebviewViewProvider('cacheblame.turns', sidebar),
    agentLogs,
    registerWelcome(agentLogs),
    registerLintView(code),
    registerStatus(log),
    registerRecording(log, capture),
    registerAlerts(log),
    registerDiagnostics(code),
    registerQuickFixes(code),
    registerTemplateDiagnostics(log),
    followTemplateSetting(log),
    registerCaptureTargets(capture),
    registerProof(context, log, code, documents),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (!event.affectsConfiguration('cacheblame.prices')) return;
      agentLogs.forgetCosts();
      inBackground(log.reprice());
    }),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`cacheblame.${name}`, async (...args: never[]) => {
        try {
          await run(...args);
        } catch (error) {
          showError(error);
        }
      }),
    ),
  );
  const resumed = resume(log).catch(showError);
  for (const [type, owner] of [
    ['cacheblame.diff', diff],
    ['cacheblame.map', map],
    ['cacheblame.whatIf', whatIf],
  ] as const) {
    const deserializeWebviewPanel = (panel: vscode.WebviewPanel): Promise<void> =>
      resumed.then(() => owner.restore(panel));
    context.subscriptions.push(vscode.window.registerWebviewPanelSerializer(type, { deserializeWebviewPanel }));
  }
  inBackground(capture.resume());
}

export async function deactivate(): Promise<void> {
  await Promise.all([capturing?.suspend(), stopTrial()]);
}
