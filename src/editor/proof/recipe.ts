import * as vscode from 'vscode';
import { backticks } from '../../core/base/format';
import type { Services } from './services';
import type { Subject } from './subject';

const NO_LINE = 'No line here matches. With the agent’s folder open, Cacheblame looks for it and offers the edit.';

/** A page on how to fix a finding by hand, with the rules that the brief for a coding agent has. */
export async function showRecipe({ worker, documents }: Services, subject: Subject): Promise<void> {
  const { finding, mark, logs, options } = subject;
  const { advice, rules } = await worker.call('recipe', logs, options);
  const cause = finding?.cause ?? mark?.site.cause;
  const sections = [
    '# How to fix this',
    asProse(finding ? `${finding.title}. ${finding.cure}` : (mark?.site.message ?? '')),
    finding && !finding.client && !mark && NO_LINE,
    advice && asProse(advice.reason),
    advice?.code && asCode(advice.code, advice.language),
    '## What a fix must do',
    rules.map((rule) => `- ${rule}`).join('\n'),
    finding && !finding.client && 'Then choose **Try on Your Agent…** on the finding, to see whether it worked.',
    cause && `## About this cause\n${await documents.sectionOn(cause)}`,
  ];
  const page = documents.add('How to fix this.md', sections.filter(Boolean).join('\n\n'));
  await vscode.commands.executeCommand('markdown.showPreviewToSide', page);
}

/** Only code spans are markup. The rest may quote the user's prompt, and stays text. */
function asProse(text: string): string {
  const escaped = text.replace(/(`[^`\n]+`)|[!-/:-@[-`{-~]/g, (sign, span?: string) => span ?? `\\${sign}`);
  return escaped.replace(/\s+/g, ' ');
}

function asCode(code: string, language = ''): string {
  const fence = backticks(code, 3);
  return `${fence}${language}\n${code}\n${fence}`;
}
