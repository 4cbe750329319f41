// Adds what lint finds in the code that sent the traffic. A short run can miss a fault, such as a clock in minutes.
import { clientOf } from '../core/causes/clients';
import { agentOf, sendersOf, type Finding } from '../core/findings/findings';
import { agentsOf } from '../core/lineage/agents';
import { systemText } from '../core/lineage/purpose';
import type { CauseId, Evidence } from '../core/model/evidence';
import type { Source } from '../core/model/exchange';
import { lintCanOverrule } from '../core/reruns/status';
import type { Turn } from '../core/turns/turn';
import { Sender } from '../source/blame/sender';
import { problemsOf } from '../source/fixes/problems';
import { lint } from '../source/lint/lint';
import { requestsWith } from '../source/prompt/routes';
import { nodeAt, nodeOf } from '../source/prompt/sites';
import type { Workspace } from '../source/semantic/workspace';
import type { Site } from '../source/site';
import { decode, HOLE } from '../source/syntax/strings';
import type { Project } from './project';

/** Fewer letters than this around a value could stand in any prompt. */
const MIN_DISTINCTIVE_LENGTH = 8;

export interface Suspicion {
  cause: CauseId;
  severity: Site['severity'];
  message: string;
  location: Source;
}

/** What lint finds and no finding stands for. Other programs in the same folder are left out. */
export function lintWarningsOf(project: Project, turns: Turn[], findings: Finding[]): Suspicion[] {
  const { workspace } = project;
  const sites = problemsOf(workspace, findings)
    .filter(({ finding }) => !finding)
    .map(({ site }) => site)
    .filter((site) => site !== undefined);
  const unclaimed = new Set(sites);
  for (const agent of new Set(agentsOf(turns).values())) {
    if (!unclaimed.size) break;
    const isOwn = codeOf(workspace, agent);
    for (const site of unclaimed) if (isOwn(site)) unclaimed.delete(site);
  }
  return sites
    .filter((site) => !unclaimed.has(site))
    .map(({ cause, severity, message, file, line }) => ({
      cause,
      severity,
      message,
      location: { file: project.nameOf(file), line },
    }));
}

/**
 * Takes back the `fixed` of each finding whose cause lint still warns of. A short run also passes with a window that
 * was only made larger.
 */
export function overruledByLint<F extends Pick<Finding, 'evidence' | 'fixed'>>(
  workspace: Workspace,
  findings: F[],
): F[] {
  return findings.map((finding) => {
    const { evidence, fixed } = finding;
    const isStanding = (site: Site): boolean =>
      site.cause === evidence.cause &&
      site.severity === 'warning' &&
      isInSender(workspace, site, evidence, evidence.agent?.system ?? '');
    return fixed && lintCanOverrule(evidence.cause) && lint(workspace).some(isStanding)
      ? { ...finding, fixed: null }
      : finding;
  });
}

/** Tells whether a site is part of the code that sent these turns. */
function codeOf(workspace: Workspace, turns: Turn[]): (site: Site) => boolean {
  const [turn] = turns;
  if (!turn) return () => false;
  const { api, model } = turn.prompt;
  const agent = agentOf(turn, clientOf(turn)?.name);
  const sentFrom = sendersOf(turns);
  return (site) =>
    isInSender(
      workspace,
      site,
      { cause: site.cause, layer: null, api, model, agent, sentFrom },
      systemText(turn.prompt),
    );
}

function isInSender(workspace: Workspace, site: Site, evidence: Evidence, system: string): boolean {
  const sender = new Sender(workspace, evidence);
  if (!sender.isHere) return false;
  const node = nodeOf(workspace, site);
  const files = [site, site.hole ?? site, ...site.related].map(({ file }) => file);
  const requests = node ? requestsWith(node).map((request) => request.node.file.path) : [];
  return sender.distanceTo([...files, ...requests]) === 0 || isWordedIn(workspace, site, system);
}

function isWordedIn(workspace: Workspace, { hole }: Site, system: string): boolean {
  const string = hole && nodeAt(workspace, hole)?.closest('string');
  const pieces = string ? decode(string).text.split(HOLE) : [];
  return (
    pieces.join('').trim().length >= MIN_DISTINCTIVE_LENGTH && pieces.every((piece) => system.includes(piece.trim()))
  );
}
