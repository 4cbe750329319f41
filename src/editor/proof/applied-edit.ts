import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as vscode from 'vscode';
import type { ChangedFile } from '../../api/choice';
import { inBackground } from '../notify';

type Side = 'before' | 'after';

/**
 * An edit to several files that leaves a program that runs at every step, also through the editor's undo and redo.
 * Those would delete a new file at once, and leave the files that import it unsaved. So new files stay out of the
 * editor's history: they are written first, and removed last.
 */
export class AppliedEdit implements vscode.Disposable {
  private readonly edited: ChangedFile[];
  private readonly created: ChangedFile[];
  private readonly listener: vscode.Disposable;
  private following = Promise.resolve();

  constructor(files: ChangedFile[]) {
    this.edited = files.filter(({ before }) => before !== undefined).map((change) => ({ ...change }));
    this.created = files.filter(({ before }) => before === undefined);
    this.listener = vscode.workspace.onDidChangeTextDocument(({ document, reason }) => {
      const isOwn = this.edited.some(({ file }) => vscode.Uri.file(file).fsPath === document.uri.fsPath);
      const isUndoOrRedo = reason !== undefined;
      if (isOwn && isUndoOrRedo) inBackground(this.followHistory());
    });
  }

  async apply(): Promise<void> {
    const isInTheWay = this.created.some(({ file }) => existsSync(file));
    if (isInTheWay || !(await this.isAt('before'))) throw new Error('The code has changed since this fix was offered.');
    await this.createFiles();
    try {
      await this.replaceWith('after');
    } catch (error) {
      await this.removeFiles();
      throw error;
    }
    await this.save();
    // Saving may have formatted them.
    for (const change of this.edited) change.after = (await vscode.workspace.openTextDocument(change.file)).getText();
  }

  async undo(): Promise<void> {
    if (!(await this.isAt('after'))) throw new Error('The code has changed since this fix was applied.');
    await this.replaceWith('before');
    await this.save();
    await this.removeFiles();
  }

  dispose(): void {
    this.listener.dispose();
  }

  /** Each file reports an undo on its own, so the steps wait for each other. */
  private followHistory(): Promise<void> {
    const step = this.following.then(async () => {
      if (await this.isAt('before')) {
        await this.save();
        await this.removeFiles();
      } else if (await this.isAt('after')) {
        await this.createFiles();
        await this.save();
      }
    });
    this.following = step.catch(() => undefined);
    return step;
  }

  private async isAt(side: Side): Promise<boolean> {
    for (const change of this.edited) {
      const document = await vscode.workspace.openTextDocument(change.file);
      if (!isSameText(document.getText(), change[side] ?? '')) return false;
    }
    return true;
  }

  /** The editor narrows each replacement to what differs. */
  private async replaceWith(side: Side): Promise<void> {
    const edit = new vscode.WorkspaceEdit();
    for (const change of this.edited) {
      const document = await vscode.workspace.openTextDocument(change.file);
      const whole = document.validateRange(new vscode.Range(0, 0, document.lineCount, 0));
      edit.replace(document.uri, whole, change[side] ?? '');
    }
    const isApplied = await vscode.workspace.applyEdit(edit);
    if (!isApplied) throw new Error('The editor could not apply this edit.');
  }

  private async save(): Promise<void> {
    for (const { file } of this.edited) {
      const document = await vscode.workspace.openTextDocument(file);
      await document.save();
      if (document.isDirty) throw new Error(`${file} could not be saved.`);
    }
  }

  private async createFiles(): Promise<void> {
    for (const { file, after } of this.created.filter((change) => !existsSync(change.file))) {
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, after, { flag: 'wx' });
    }
  }

  /** A file that the user has changed since is theirs. */
  private async removeFiles(): Promise<void> {
    for (const { file, after } of this.created.filter((change) => existsSync(change.file))) {
      if (isSameText(await readFile(file, 'utf8'), after)) await rm(file);
    }
  }
}

/** The editor evens out the line ends of a file that it opens. */
function isSameText(a: string, b: string): boolean {
  return a.replaceAll('\r\n', '\n') === b.replaceAll('\r\n', '\n');
}
