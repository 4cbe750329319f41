import * as vscode from 'vscode';
import { backticks, plural } from '../../core/base/format';
import { BASES, describeWaste } from '../../core/view/labels';
import type { Summary } from '../../api/editor/protocol';
import type { Services } from './services';
import type { Subject } from './subject';

const NO_LINE =
  'No matching line in this folder. With your agent’s folder open, Cacheblame finds it and offers the edit.';
const TRY_IT = 'Then choose **Try on Your Agent…** on the finding, to see whether it worked.';

/** A page that says what happened, what it cost and what to do. */
export async function showRecipe(services: Services, subject: Subject): Promise<void> {
  const { finding, mark } = subject;
  const story = finding ? storyOf(finding) : ['# How to fix this', asProse(mark?.site.message ?? '')];
  // A coding agent's user has no code to edit, and the manual's section is for those who have.
  const steps = finding?.client ? [] : await stepsInCode(services, subject);
  const page = services.documents.add('What to do.md', [...story, ...steps].join('\n\n'));
  await vscode.commands.executeCommand('markdown.showPreviewToSide', page);
}

function storyOf(finding: Summary['findings'][number]): string[] {
  const { title, message, cure, turnCount, basis, lost, unreadWrite } = finding;
  const waste = `That wasted ${describeWaste(finding)} on ${plural(turnCount, 'turn')} (${BASES[basis]}).`;
  const cost = lost + unreadWrite > 0 ? waste : 'It has cost nothing yet.';
  return [`# ${asProse(title)}`, asProse(`${message} ${cost}`), '## What to do', asProse(cure)];
}

/** With the rules that the brief for a coding agent has. */
async function stepsInCode({ worker, documents }: Services, subject: Subject): Promise<string[]> {
  const { finding, mark, logs, options, hasSource } = subject;
  const { advice, rules } = await worker.call('recipe', logs, options);
  const cause = finding?.cause ?? mark?.site.cause;
  const sections = [
    !mark && NO_LINE,
    advice && asProse(advice.reason),
    advice?.code && asCode(advice.code, advice.language),
    '## What a fix must do',
    rules.map((rule) => `- ${rule}`).join('\n'),
    finding && hasSource && TRY_IT,
    cause && `## About this cause\n${await documents.sectionOn(cause)}`,
  ];
  return sections.filter((section) => typeof section === 'string');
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
