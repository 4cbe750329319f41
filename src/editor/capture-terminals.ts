import * as vscode from 'vscode';

/** Null takes a variable away. */
export type Variables = Record<string, string | null>;

export const TERMINAL_NAMES = { hooks: 'Cacheblame capture', proxy: 'Cacheblame proxy' };

/** After a reload, its name is all that tells such a terminal from the others. */
export function isCaptureTerminal({ name }: vscode.Terminal): boolean {
  return Object.values(TERMINAL_NAMES).includes(name);
}

/** What the user's settings add to every terminal. */
export function terminalVariables(): Variables {
  const platform = { win32: 'windows', darwin: 'osx' }[process.platform as string] ?? 'linux';
  return { ...vscode.workspace.getConfiguration('terminal.integrated.env').get<Variables>(platform) };
}
