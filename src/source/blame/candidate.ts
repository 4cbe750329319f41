import type { Evidence } from '../../core/model/evidence';
import type { Workspace } from '../semantic/workspace';
import type { Site } from '../site';
import type { Node } from '../syntax/tree';
import type { Sender } from './sender';

/** What is known when blame begins. */
export interface Inquiry {
  workspace: Workspace;
  evidence: Evidence;
  /** What lint has of the same cause. */
  suspects: Site[];
  sender: Sender;
}

/** What speaks for a place, strongest first. */
export const TIERS = [
  // Its fixed text is in the traffic: right beside the change, or further off, as a heading is.
  'text-on-both-sides',
  'text-on-one-side',
  'text-nearby',
  // Its code does what the traffic shows, as a slice does for a trimmed history.
  'pattern',
  // It defines a tool that the traffic names.
  'definition',
  // It is the request, or what is passed to it.
  'request',
  // Only a rule suspects it.
  'lint-only',
  // Something speaks against it: it is a log line, a doc, a constant or data.
  'doubtful',
] as const;

export type Tier = (typeof TIERS)[number];

/** Within a tier, a method gives its candidates likeliest first. */
export interface Candidate {
  site: Omit<Site, 'cause' | 'severity'>;
  tier: Tier;
  /** It was found by text or a name from the traffic, and not by a pattern alone. */
  isSeen?: boolean;
}

export function candidateAt(node: Node, tier: Tier, message: string): Candidate {
  return { site: { ...node.span, message, related: [] }, tier };
}

export function seen(candidate: Candidate): Candidate {
  return { ...candidate, isSeen: true };
}

export function inTier(tier: Tier, candidates: Candidate[]): Candidate[] {
  return candidates.map((candidate) => ({ ...candidate, tier }));
}

/** Lint's sites as candidates, the gravest first. */
export function fromLint({ suspects }: Inquiry, tier: Tier): Candidate[] {
  const severities = ['warning', 'info', 'hint'];
  return rankBy(suspects, (site) => [severities.indexOf(site.severity)]).map((site) => ({ site, tier }));
}

/** Sorts by traits in order of importance. True comes before false, and a lower number before a higher one. */
export function rankBy<T>(items: T[], traitsOf: (item: T) => (boolean | number)[]): T[] {
  const placeOf = (trait: boolean | number): number => (typeof trait === 'number' ? trait : Number(!trait));
  const placed = items.map((item) => ({ item, places: traitsOf(item).map(placeOf) }));
  placed.sort((a, b) => {
    const first = a.places.findIndex((place, index) => place !== b.places[index]);
    return (a.places[first] ?? 0) - (b.places[first] ?? 0);
  });
  return placed.map(({ item }) => item);
}
