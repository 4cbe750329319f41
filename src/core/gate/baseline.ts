// The findings that a project knows of and lives with, so that only new ones fail.
import { digest } from '../base/digest';
import type { Finding } from '../findings/findings';

export interface KnownFinding {
  cause: string;
  /** For the reader. */
  title?: string;
  /** Digests of what changes, or of a lint warning's file. Without them, any finding with this cause is known. */
  digests?: string[];
  /** On more turns than this, the finding is a new one. */
  mostTurns?: number;
}

export function knownFinding({ cause, title, faults }: Finding): KnownFinding {
  return { cause, title, digests: faults.map(digest).sort() };
}

export function isKnown(finding: Finding, known: KnownFinding[]): boolean {
  const own = finding.faults.map(digest);
  return known.some(
    ({ cause, digests, mostTurns = Infinity }) =>
      cause === finding.cause &&
      finding.turns.length <= mostTurns &&
      (digests?.some((each) => own.includes(each)) ?? true),
  );
}
