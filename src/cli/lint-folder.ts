import { lintProject, type LintOptions, type LintReport } from '../api/lint';
import { Project } from '../api/project';
import { plural, wasted } from '../core/base/format';
import { paint, printable, printJson, printSkipped } from './terminal';

export type LintFlags = LintOptions & { json?: boolean };

const SEVERITY_STYLES = { warning: 'yellow', info: 'cyan', hint: 'dim' } as const;

export async function lintFolder(folder: string, flags: LintFlags, grammars?: string): Promise<void> {
  const project = await Project.open(folder, { grammars, isLintOnly: flags.log === undefined });
  const report = await lintProject(project, { ...flags, onSkipped: printSkipped });
  if (flags.json) printJson(report);
  else print(report);
}

function print({ findings, fixed, fileCount }: LintReport): void {
  for (const { title, note, files } of fixed) {
    console.log(`${paint('green', '✓')} ${printable(`${title}: ${files.join(', ')}`)}`);
    console.log(`  ${paint('dim', printable(note))}`);
  }
  if (fixed.length) console.log();
  for (const finding of findings) {
    const { cause, severity, message, client, turns, hidden, locations, fixes, advice } = finding;
    const [first] = locations;
    const place = first ? `${first.file}:${first.line}` : (client ?? 'No matching line in this folder');
    console.log(
      `${paint('bold', printable(place))}  ${paint(SEVERITY_STYLES[severity], severity)}  ${paint('dim', cause)}`,
    );
    const affected = plural(turns.length, 'turn');
    const evidence = hidden
      ? `It will miss on ${affected} once another finding is fixed, so the log does not show its cost.`
      : `It broke the cache on ${affected}, ${wasted(finding)}.`;
    const lines = [
      message,
      ...(turns.length ? [evidence] : []),
      ...fixes.map(({ title, automatic }) => `${automatic ? 'With --fix' : 'To try with `cacheblame fix`'}: ${title}`),
      ...(advice ? [`No automatic fix. ${advice.reason}`] : []),
      ...(advice?.code?.split(/\r?\n/).map((line) => `  ${line.replaceAll('\t', '  ')}`) ?? []),
    ];
    console.log(`${lines.map((line) => `  ${printable(line)}`.trimEnd()).join('\n')}\n`);
  }
  const count = findings.length ? plural(findings.length, 'finding') : 'No findings';
  console.log(`${count} in ${plural(fileCount, 'file')}${fixed.length ? `, after ${fixed.length} fixed` : ''}.`);
}
