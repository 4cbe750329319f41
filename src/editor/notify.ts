import * as vscode from 'vscode';
import { CrashError } from '../worker/remote';

/** A notification turns `[text](target)` into a link, even to a command. Text from a log must stay text. */
export function asPlainText(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** A label of a pick list or a status bar item turns `$(name)` into an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}

/** A webview takes the focus back a moment after the command palette closes, which would dismiss a pick list. */
export function pick<Item extends vscode.QuickPickItem>(
  items: Item[],
  options: vscode.QuickPickOptions,
): Thenable<Item | undefined> {
  const plain = (text: string | undefined): string | undefined => text && withoutIcons(text);
  const safe = items.map((item) => ({
    ...item,
    label: withoutIcons(item.label),
    description: plain(item.description),
    detail: plain(item.detail),
  }));
  return vscode.window.showQuickPick(safe, { ...options, ignoreFocusOut: true });
}

export function showError(error: unknown): void {
  if (!(error instanceof CrashError)) void vscode.window.showErrorMessage(asPlainText((error as Error).message));
}

/** Runs work that nobody waits for, and shows its failure. */
export function inBackground(work: Thenable<unknown> | undefined | void): void {
  void Promise.resolve(work).catch(showError);
}

const QUIET_MS = 700;

/** Shows progress, with a way to cancel, for work that takes more than a moment. */
export async function withLateProgress<T>(
  title: string,
  work: Promise<T>,
  progressed: vscode.Event<number>,
  cancel: () => void,
): Promise<T> {
  const timer = setTimeout(() => {
    const options = { location: vscode.ProgressLocation.Notification, title: asPlainText(title), cancellable: true };
    void vscode.window.withProgress(options, async (progress, token) => {
      let shown = 0;
      const listeners = [
        token.onCancellationRequested(cancel),
        progressed((share) => {
          progress.report({ increment: (share - shown) * 100 });
          shown = share;
        }),
      ];
      await work.catch(() => undefined);
      for (const listener of listeners) listener.dispose();
    });
  }, QUIET_MS);
  return work.finally(() => clearTimeout(timer));
}

const MOST_RESTARTS = 3;

/** Tells the user that a thread died and starts it again, unless it keeps dying. */
export function restarter(what: string, restart: () => Promise<unknown>): (reason: string) => void {
  let restarts = 0;
  return (reason) => {
    restarts++;
    const isGivenUp = restarts > MOST_RESTARTS;
    const outcome = isGivenUp ? 'It keeps stopping, so it is left off.' : 'It is starting again.';
    void vscode.window.showWarningMessage(asPlainText(`Cacheblame's ${what} stopped: ${reason}. ${outcome}`));
    if (!isGivenUp) inBackground(restart());
    else restarts = 0;
  };
}
