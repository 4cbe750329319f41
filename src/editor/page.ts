import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';

/** The toolkit adds an empty style element, and fills it through the DOM. This is the hash of the empty text. */
const EMPTY_STYLE = 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=';

type Page = 'sidebar' | 'map' | 'diff' | 'whatif' | 'fix' | 'verify' | 'compare';

export function loadPanel(panel: vscode.WebviewPanel, extensionUri: vscode.Uri, name: Page): void {
  panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
  loadPage(panel.webview, extensionUri, name);
}

/**
 * Loads one of the bundled pages. Nothing but that bundle may run or load in it. Its script and style stand in the page,
 * since each file that a webview asks for takes a trip through the editor.
 */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri, name: Page): void {
  const folder = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  const file = (suffix: string): string => readFileSync(vscode.Uri.joinPath(folder, name + suffix).fsPath, 'utf8');
  const nonce = randomUUID();
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; font-src ${webview.cspSource}; style-src 'nonce-${nonce}' '${EMPTY_STYLE}'; script-src 'nonce-${nonce}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<base href="${webview.asWebviewUri(folder).toString()}/">
<style nonce="${nonce}">${file('.css')}</style>
</head>
<body><div id="root"></div><script type="module" nonce="${nonce}">${file('.js')}</script></body>
</html>`;
}
