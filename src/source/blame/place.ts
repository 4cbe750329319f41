import { rankBy } from '../../core/base/rank';
import type { Evidence } from '../../core/model/evidence';
import type { Workspace } from '../semantic/workspace';
import { SEVERITIES, type Site } from '../site';
import type { Node } from '../syntax/tree';
import type { Sender } from './sender';
import type { Tier } from './tiers';

/** What is known when blame begins. */
export interface BlameContext {
  workspace: Workspace;
  evidence: Evidence;
  /** What lint has of the same cause. */
  suspects: Site[];
  sender: Sender;
}

/** Within a tier, a method gives its places likeliest first. */
export interface BlamedPlace {
  site: Omit<Site, 'cause' | 'severity'>;
  tier: Tier;
  /** It was found by text or a name from the traffic, and not by a pattern alone. */
  isSeen?: boolean;
}

export function blameAt(node: Node, tier: Tier, message: string): BlamedPlace {
  return { site: { ...node.span, message, related: [] }, tier };
}

export function seen(place: BlamedPlace): BlamedPlace {
  return { ...place, isSeen: true };
}

export function inTier(tier: Tier, places: BlamedPlace[]): BlamedPlace[] {
  return places.map((place) => ({ ...place, tier }));
}

/** Lint's sites as places, the gravest first. */
export function fromLint({ suspects }: BlameContext, tier: Tier): BlamedPlace[] {
  return rankBy(suspects, (site) => [SEVERITIES.indexOf(site.severity)]).map((site) => ({ site, tier }));
}
