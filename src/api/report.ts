import type { Finding } from '../core/findings/findings';
import { reportOf, type ReportedFinding, type Report as WholeReport } from '../core/view/report';
import type { LogOptions, SourceOptions } from './options';
import { openSession } from './session';
import { openSource } from './source';

/** The evidence is prompt text for the search in the source, and no part of the output. */
export type PublicFinding = Omit<ReportedFinding, 'evidence' | 'faults' | 'templateLine'>;

export interface Report extends Omit<WholeReport, 'findings'> {
  findings: PublicFinding[];
}

/** The turns, findings and totals of some logs. With `source`, each finding has its lines of code. */
export async function report(logs: string[], options: LogOptions & SourceOptions = {}): Promise<Report> {
  const session = await openSession(logs, { ...options, skipsRecords: true });
  const project = await openSource(options);
  const whole = reportOf(session.turns(), session.skipped);
  const findings = project
    ? (await import('./warnings')).overruledByLint(project.workspace, whole.findings)
    : whole.findings;
  return { ...whole, findings: findings.map((finding) => publicFinding(finding, project?.locate(finding))) };
}

export function publicFinding(finding: Finding, inCode: PublicFinding['locations'] = []): PublicFinding {
  const locations = finding.templateLine ? [finding.templateLine] : inCode;
  const { id, cause, title, message, cure, client, turns } = finding;
  const { lost, unreadWrite, wastedUsd, wastedSeconds, basis, hidden, isAdvisory, fixed } = finding;
  const cost = { lost, unreadWrite, wastedUsd, wastedSeconds, basis };
  return { id, cause, title, message, cure, client, turns, ...cost, hidden, isAdvisory, fixed, locations };
}
