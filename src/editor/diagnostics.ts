import * as vscode from 'vscode';

import { plural } from '../core/base/format';
import { describeWaste } from '../core/view/labels';
import type { SourceMark, Place, Summary } from '../api/editor/protocol';
import type { Code } from './code';

const SEVERITIES = {
  hint: vscode.DiagnosticSeverity.Hint,
  info: vscode.DiagnosticSeverity.Information,
  warning: vscode.DiagnosticSeverity.Warning,
};

/** Shows the marks in Problems, and gives a line that traffic blames a link to its diff. */
export function registerDiagnostics(code: Code): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('cacheblame');
  let drawn = '';
  const draw = (): void => {
    const entries = code.marks.marks.map((mark): [vscode.Uri, vscode.Diagnostic[]] => [
      vscode.Uri.file(mark.file),
      [diagnosticOf(mark, code)],
    ]);
    // Setting diagnostics cancels a light bulb that is being worked out, so it is done only for a change.
    const next = JSON.stringify(entries);
    if (next === drawn) return;
    drawn = next;
    collection.clear();
    collection.set(entries);
  };
  const provideHover = (document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined => {
    const finding = marksAt(code, document, new vscode.Range(position, position))
      .map((mark) => code.finding(mark.finding))
      .find(Boolean);
    if (!finding) return undefined;
    // Only numbers and fixed words go into this Markdown, never text from a prompt.
    const links = new vscode.MarkdownString(
      `[Show the diff of turn ${finding.worstTurn}](${commandUri('showTurn', finding.worstTurn).toString()})`,
    );
    links.isTrusted = { enabledCommands: ['cacheblame.showTurn'] };
    return new vscode.Hover(links);
  };
  return vscode.Disposable.from(
    collection,
    code.onChange(draw),
    vscode.languages.registerHoverProvider({ scheme: 'file' }, { provideHover }),
  );
}

export function marksAt(code: Code, { uri }: vscode.TextDocument, { start, end }: vscode.Range): SourceMark[] {
  return code.marks.marks.filter(
    ({ file, range }) => vscode.Uri.file(file).fsPath === uri.fsPath && range[0] <= end.line && range[2] >= start.line,
  );
}

export function locationOf({ file, range }: Place): vscode.Location {
  return new vscode.Location(vscode.Uri.file(file), new vscode.Range(...range));
}

export function diagnosticOf(mark: SourceMark, code: Code): vscode.Diagnostic {
  const { site, related } = mark;
  const finding = code.finding(mark.finding);
  const message = finding ? `${describeHarm(finding)} ${finding.message}` : site.message;
  // The changed text proves the line, where it fits no other. A line that is found by a pattern is only likely.
  const isFact = mark.isCertain && finding?.evidence.change !== undefined && !finding.hidden;
  const raised = isFact ? vscode.DiagnosticSeverity.Error : SEVERITIES.warning;
  const diagnostic = new vscode.Diagnostic(
    locationOf(mark).range,
    message,
    finding ? raised : SEVERITIES[site.severity],
  );
  diagnostic.source = 'Cacheblame';
  diagnostic.code = { value: site.cause, target: commandUri('showCause', site.cause) };
  diagnostic.relatedInformation = related.map(
    (step) => new vscode.DiagnosticRelatedInformation(locationOf(step), step.message),
  );
  return diagnostic;
}

function describeHarm(finding: Summary['findings'][number]): string {
  const turns = plural(finding.turnCount, 'turn');
  if (finding.hidden) return `Will break the cache on ${turns} once an earlier finding is fixed.`;
  if (finding.lost + finding.unreadWrite === 0) return `Broke the cache on ${turns}, at no cost yet.`;
  return `Broke the cache on ${turns}, which wasted ${describeWaste(finding)}.`;
}

export function commandUri(command: string, argument: string | number): vscode.Uri {
  return vscode.Uri.from({ scheme: 'command', path: `cacheblame.${command}`, query: JSON.stringify([argument]) });
}
