import * as vscode from 'vscode';
import { percent, wasted } from '../core/base/format';
import type { LogSource, Summary } from '../api/editor/protocol';
import { asPlainText, inBackground } from './notify';
import type { OpenLog } from './open-log';

/** Without a price, this many lost tokens count as costly. */
const COSTLY_TOKENS = 20_000;

/** One notification for each costly finding that a followed log gains, and one when its hit rate drops. */
export function registerAlerts(log: OpenLog): vscode.Disposable {
  let watched: LogSource | undefined;
  const told = new Set<string>();
  let isLow = false;
  let lost = 0;
  return log.onChange(() => {
    const { summary, source } = log;
    if (!summary || log.isLoading) return;
    const settings = vscode.workspace.getConfiguration('cacheblame.alerts');
    const costly = summary.findings.filter((finding) => isCostly(finding, settings.get('waste', 0)));
    const wasLow = isLow;
    const isOpening = source !== watched;
    isLow = summary.recentHitRate !== null && summary.recentHitRate * 100 < settings.get('hitRate', 0);
    // A new run starts on a cold cache, which lowers the rate and is no finding.
    const hasNewLoss = summary.totals.lost > lost;
    lost = summary.totals.lost;
    if (isOpening) told.clear();
    watched = source;
    const fresh = costly.find(({ id }) => !told.has(id));
    for (const { id } of costly) told.add(id);
    // What a log held when it was opened is in the sidebar, and no news.
    if (isOpening || !settings.get('enabled')) return;
    const isExplained = costly.some(({ lastTurn }) => lastTurn === summary.latestMiss);
    if (fresh) {
      const hasFigure = fresh.wastedUsd !== null || fresh.wastedSeconds !== null;
      const cost = hasFigure ? ` That has wasted ${wasted(fresh)} so far.` : '';
      inBackground(alert(`${fresh.title}. ${fresh.message}${cost}`, fresh.worstTurn));
    } else if (isLow && !wasLow && hasNewLoss && !isExplained && summary.latestMiss) {
      inBackground(
        alert(`Only ${percent(summary.recentHitRate)} of the latest turns’ tokens were cached.`, summary.latestMiss),
      );
    }
  });
}

function isCostly({ wastedUsd, lost, hidden, fixed }: Summary['findings'][number], least: number): boolean {
  return !hidden && !fixed && (wastedUsd ? wastedUsd >= least : lost >= COSTLY_TOKENS);
}

async function alert(message: string, turn: number): Promise<void> {
  if (await vscode.window.showWarningMessage(asPlainText(message), 'Show Diff')) {
    await vscode.commands.executeCommand('cacheblame.showTurn', turn);
  }
}
