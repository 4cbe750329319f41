import { stat } from 'node:fs/promises';
import { dirname, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { CauseId } from '../core/evidence';
import type { Source } from '../core/exchange';
import type { Finding } from '../core/findings';
import { dollars, plural } from '../core/format';
import { decide } from '../source/fixes/decide';
import { fixAll } from '../source/fixes/fix-all';
import { problemsOf } from '../source/fixes/problems';
import { Workspace } from '../source/semantic/workspace';
import type { Fix, Remedies, Site, Span } from '../source/site';
import type { LintOptions } from './lint';
import { rewrite } from './rewrite';
import { paint, printable, printJson, printSkipped } from './terminal';

/** The output of `lint --json`. With `--fix`, `findings` holds what is left. */
interface LintReport {
  version: 1;
  findings: LintFinding[];
  fixed: { cause: CauseId; fix: Fix['id']; title: string; note: string; location: Source; files: string[] }[];
}

interface LintFinding {
  cause: CauseId;
  severity: Site['severity'];
  message: string;
  /** The ready-made agent that sent the requests, whose source is not the user's. */
  client: string | null;
  turns: number[];
  wastedUsd: number | null;
  hidden: boolean;
  locations: Source[];
  fixes: (Pick<Fix, 'id' | 'title' | 'note'> & { automatic: boolean })[];
  advice: Remedies['advice'] | null;
}

const SEVERITY_STYLES = { warning: 'yellow', info: 'cyan', hint: 'dim' } as const;

export async function lintFolder(
  folder: string,
  { log, prices, fix, json }: LintOptions,
  grammars = dirname(fileURLToPath(import.meta.url)),
): Promise<void> {
  if (prices !== undefined && log === undefined) throw new Error('--prices needs --log.');
  const kind = await stat(folder).catch((error: Error) => {
    throw new Error(`Cannot read ${folder}: ${error.message}`, { cause: error });
  });
  const root = kind.isDirectory() ? resolve(folder) : dirname(resolve(folder));
  const nameOf = (file: string): string => relative(root, file).replaceAll(sep, '/');
  const placeOf = ({ file, line }: Span): Source => ({ file: nameOf(file), line });
  const workspace = await Workspace.open([folder], { grammars });
  const traffic = log === undefined ? [] : await findingsIn(log, prices);

  const original = new Map([...workspace.files(), ...workspace.lifters()].map(({ path, text }) => [path, text]));
  const applied = fix ? fixAll(workspace, traffic) : [];
  const edited = [...new Set(applied.flatMap((each) => each.fix.edits.map(({ file }) => file)))];
  rewrite(edited.map((file) => ({ file, before: original.get(file), after: workspace.text(file) ?? '' })));

  const open = traffic.filter((each) => !applied.some(({ finding }) => finding === each));
  const problems = problemsOf(workspace, open);
  const findings = problems.map((problem): LintFinding => {
    const { site, finding, others } = problem;
    const { fixes, advice } = decide(problem, { workspace, problems });
    const reason = fixes.some(({ doubt }) => !doubt) ? undefined : (fixes[0]?.doubt ?? finding?.cure);
    const places = [site ?? [], site?.hole ?? [], others].flat().map(placeOf);
    const { cause, message } = problem.finding === undefined ? problem.site : problem.finding;
    return {
      cause,
      severity: site?.severity ?? 'warning',
      message,
      client: finding?.client ?? null,
      turns: finding?.turns ?? [],
      wastedUsd: finding?.wastedUsd ?? null,
      hidden: finding?.hidden ?? false,
      locations: [...new Map(places.map((place) => [`${place.file}:${place.line}`, place])).values()],
      fixes: fixes.map(({ id, title, note, doubt }) => ({ id, title, note, automatic: !doubt })),
      advice: advice ?? (reason ? { reason } : null),
    };
  });
  const fixed = applied.map(({ site, fix: { id, title, note, edits } }) => {
    const files = [...new Set(edits.map(({ file }) => nameOf(file)))];
    return { cause: site.cause, fix: id, title, note, location: placeOf(site), files };
  });
  const report: LintReport = { version: 1, findings, fixed };
  if (json) printJson(report);
  else print(report, workspace.files().filter(({ grammar }) => grammar).length);
}

/** What a later run has shown to be fixed is no longer a fault of the source. */
async function findingsIn(log: string, prices: string | undefined): Promise<Finding[]> {
  const { openSession } = await import('./session');
  const session = await openSession([log], prices);
  printSkipped(session.skipped);
  return session.findings().filter(({ fixed }) => !fixed);
}

function print({ findings, fixed }: LintReport, fileCount: number): void {
  for (const { title, note, files } of fixed) {
    console.log(`${paint('green', '✓')} ${printable(`${title}: ${files.join(', ')}`)}`);
    console.log(`  ${paint('dim', printable(note))}`);
  }
  if (fixed.length) console.log();
  for (const { cause, severity, message, client, turns, wastedUsd, hidden, locations, fixes, advice } of findings) {
    const [first] = locations;
    const place = first ? `${first.file}:${first.line}` : (client ?? 'Not in the source, or mended since the log');
    console.log(
      `${paint('bold', printable(place))}  ${paint(SEVERITY_STYLES[severity], severity)}  ${paint('dim', cause)}`,
    );
    const struck = plural(turns.length, 'turn');
    const evidence = hidden
      ? `It was hidden behind another fault on ${struck}, so the log does not show its cost.`
      : `It broke the cache on ${struck}, ${dollars(wastedUsd)}.`;
    const lines = [
      message,
      ...(turns.length ? [evidence] : []),
      ...fixes.map(({ title, automatic }) => `${automatic ? 'With --fix' : 'In the editor'}: ${title}`),
      ...(advice ? [`No automatic fix. ${advice.reason}`] : []),
      ...(advice?.code?.split(/\r?\n/).map((line) => `  ${line.replaceAll('\t', '  ')}`) ?? []),
    ];
    console.log(`${lines.map((line) => `  ${printable(line)}`.trimEnd()).join('\n')}\n`);
  }
  const count = findings.length ? plural(findings.length, 'finding') : 'No findings';
  console.log(`${count} in ${plural(fileCount, 'file')}${fixed.length ? `, after ${fixed.length} fixed` : ''}.`);
}
