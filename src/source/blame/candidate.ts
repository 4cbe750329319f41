import { rankBy } from '../../core/base/rank';
import type { Evidence } from '../../core/model/evidence';
import type { Workspace } from '../semantic/workspace';
import type { Site } from '../site';
import type { Node } from '../syntax/tree';
import type { Tier } from './tiers';
import type { Sender } from './sender';

/** What is known when blame begins. */
export interface BlameContext {
  workspace: Workspace;
  evidence: Evidence;
  /** What lint has of the same cause. */
  suspects: Site[];
  sender: Sender;
}

/** Within a tier, a method gives its candidates likeliest first. */
export interface BlamedPlace {
  site: Omit<Site, 'cause' | 'severity'>;
  tier: Tier;
  /** It was found by text or a name from the traffic, and not by a pattern alone. */
  isSeen?: boolean;
}

export function candidateAt(node: Node, tier: Tier, message: string): BlamedPlace {
  return { site: { ...node.span, message, related: [] }, tier };
}

export function seen(candidate: BlamedPlace): BlamedPlace {
  return { ...candidate, isSeen: true };
}

export function inTier(tier: Tier, candidates: BlamedPlace[]): BlamedPlace[] {
  return candidates.map((candidate) => ({ ...candidate, tier }));
}

/** Lint's sites as candidates, the gravest first. */
export function fromLint({ suspects }: BlameContext, tier: Tier): BlamedPlace[] {
  const severities = ['warning', 'info', 'hint'];
  return rankBy(suspects, (site) => [severities.indexOf(site.severity)]).map((site) => ({ site, tier }));
}
