import * as vscode from 'vscode';
import { percent, plural } from '../core/base/format';
import { BASES, countdown, describeMisses, describeWaste } from '../core/view/labels';
import type { Capturing } from './capturing';
import type { OpenLog } from './open-log';

/** The hit rate, and the time left until the newest cache entry lapses. */
export function registerStatus(log: OpenLog): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('cacheblame.status', vscode.StatusBarAlignment.Right, 50);
  item.name = 'Cacheblame';
  item.command = 'workbench.view.extension.cacheblame';
  let timer: NodeJS.Timeout | undefined;
  const draw = (): void => {
    clearTimeout(timer);
    if (!log.summary) return item.hide();
    const { shown, expires } = log.summary;
    const { totals, conversation } = shown;
    const left = countdown(expires, Date.now());
    const rate = totals.turns
      ? `${totals.basis === 'billed' ? '' : '~'}${percent(totals.hitRate)} cached`
      : 'no requests';
    item.text = `$(pulse) ${rate}${left ? ` $(watch) ${left}` : ''}`;
    const lines = [
      conversation === null ? 'Cacheblame' : `Cacheblame: ${conversation}`,
      `${plural(totals.turns, 'turn')}, ${describeMisses(totals)}`,
      `Wasted ${describeWaste(totals)}, ${BASES[totals.basis]}`,
      left && (left === 'expired' ? 'The cache has expired' : `Cache expires in ${left}`),
    ];
    item.tooltip = lines.filter(Boolean).join('\n');
    item.show();
    if (left) timer = setTimeout(draw, 1000);
  };
  return vscode.Disposable.from(item, log.onChange(draw), { dispose: () => clearTimeout(timer) });
}

/** A capture goes on when the sidebar shows something else, so it must stay in sight, with a way back to it. */
export function registerRecording(log: OpenLog, capturing: Capturing): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('cacheblame.recording', vscode.StatusBarAlignment.Right, 51);
  Object.assign(item, {
    name: 'Cacheblame Capture',
    text: '$(record) Capturing',
    tooltip: 'Show the live capture',
    command: 'cacheblame.startCapture',
  });
  const draw = (): void => (capturing.isOn && log.source?.paths[0] !== capturing.file ? item.show() : item.hide());
  return vscode.Disposable.from(item, log.onChange(draw), capturing.onChange(draw));
}
