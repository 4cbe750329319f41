// The log, the source and the findings that `fix` and `verify` work on.
import { existsSync } from 'node:fs';
import type { JudgedRun } from '../../core/compare/judge';
import type { Finding } from '../../core/findings/findings';
import { Session } from '../../core/session';
import { realPath } from '../../system/paths';
import { CannotTry } from '../../trial/cannot-try';
import type { TrialOptions } from '../../trial/options';
import { programOf, type CapturedProgram } from '../../trial/program';
import type { ProblemOptions } from '../options';
import { findingNamed } from '../problem';

/** The one that the user names, or else all that are open, costliest first. */
export function chosenFindings(session: Session, { finding }: ProblemOptions): Finding[] {
  const findings = session.findings();
  return finding === undefined ? findings.filter(({ fixed }) => !fixed) : [findingNamed(finding, findings)];
}

/** The run that last showed a finding. */
export async function programWith(
  finding: Finding,
  session: Session,
  options: ProblemOptions & TrialOptions,
): Promise<CapturedProgram> {
  if (finding.client) throw new CannotTry(`The requests come from ${finding.client}, whose code is not yours to try.`);
  const turns = session.turns();
  const last = turns[(finding.turns.at(-1) ?? turns.length) - 1];
  if (!last) throw new CannotTry('The log has no turns.');
  return programOf(turns, last, existingFolder(options), options);
}

/** The source folder with all links resolved, as the program and its capture see it. */
export function sourceFolder(options: ProblemOptions): string {
  return realPath(existingFolder(options));
}

function existingFolder({ source = '.' }: ProblemOptions): string {
  if (!existsSync(source)) throw new Error(`Cannot read ${source}: there is no such folder.`);
  return source;
}

/** The captured run alone, without the log's other runs. */
export function capturedRun({ turns }: CapturedProgram, log: Session): JudgedRun {
  const session = new Session(log.prices);
  for (const { call } of turns) session.add(call.exchange);
  for (const skipped of log.skipped) session.skip(skipped);
  return { session };
}
