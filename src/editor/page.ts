import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** The toolkit adds an empty style element, and fills it through the DOM. This is the hash of the empty text. */
const EMPTY_STYLE = 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=';

type Page = 'sidebar' | 'map' | 'diff' | 'whatif' | 'fix' | 'verify' | 'compare';

export function loadPanel(panel: vscode.WebviewPanel, extensionUri: vscode.Uri, name: Page): void {
  panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
  loadPage(panel.webview, extensionUri, name);
}

/** Loads one of the bundled pages. Nothing but that bundle may run or load in it. */
export function loadPage(webview: vscode.Webview, extensionUri: vscode.Uri, name: Page): void {
  const folder = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  const file = (suffix: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, name + suffix)).toString();
  const nonce = randomUUID();
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; font-src ${webview.cspSource}; style-src ${webview.cspSource} '${EMPTY_STYLE}'; script-src 'nonce-${nonce}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${file('.css')}">
</head>
<body><div id="root"></div><script type="module" nonce="${nonce}" src="${file('.js')}"></script></body>
</html>`;
}
