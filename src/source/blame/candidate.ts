import type { Evidence } from '../../core/model/evidence';
import type { Workspace } from '../semantic/workspace';
import type { Site } from '../site';
import type { Node } from '../syntax/tree';

/** What is known when blame begins. */
export interface Inquiry {
  workspace: Workspace;
  evidence: Evidence;
  /** What lint has of the same cause. */
  suspects: Site[];
  sender: Sender;
}

export interface Sender {
  /** Something other than the fault itself shows that this code made the request. */
  isHere: boolean;
  /** Up to 1: how near some files are to those that show it. */
  nearness(files: string[]): number;
}

export interface Candidate {
  site: Omit<Site, 'cause' | 'severity'>;
  score: number;
  /** It was found by text or a name from the traffic, and not by a pattern alone. */
  isSeen?: boolean;
}

export function candidateAt(node: Node, score: number, message: string): Candidate {
  return { site: { ...node.span, message, related: [] }, score };
}

export function seen(candidate: Candidate): Candidate {
  return { ...candidate, isSeen: true };
}

/** Lint's sites as candidates, the graver the likelier. */
export function fromLint({ suspects }: Inquiry, score: (site: Site) => number): Candidate[] {
  const grades = { warning: 1, info: 0.9, hint: 0.8 };
  return suspects.map((site) => ({ site, score: grades[site.severity] * score(site) }));
}
