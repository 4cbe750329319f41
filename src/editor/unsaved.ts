import * as vscode from 'vscode';
import { isInside } from '../system/paths';

/** The texts under a folder that differ from their files, by path. */
export function unsavedTexts(folder: string): Record<string, string> {
  return Object.fromEntries(editedIn(folder).map((document) => [document.uri.fsPath, document.getText()]));
}

/** A program that is about to run must be the one on screen. */
export async function saveEdits(folder: string): Promise<void> {
  for (const document of editedIn(folder)) {
    const isSaved = await document.save();
    if (!isSaved && document.isDirty) throw new Error(`${document.fileName} could not be saved.`);
  }
}

function editedIn(folder: string): vscode.TextDocument[] {
  return vscode.workspace.textDocuments.filter(
    ({ uri, isDirty }) => isDirty && uri.scheme === 'file' && isInside(uri.fsPath, folder),
  );
}
