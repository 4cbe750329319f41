// Puts what lint suspects and what traffic shows into one list, with one entry for each place.
import type { Evidence } from '../../core/model/evidence';
import { blame } from '../blame/blame';
import { isSilenced, lint, suspects } from '../lint/lint';
import type { Workspace } from '../semantic/workspace';
import type { Site, Span } from '../site';

/** A finding has no site where its text is not in the workspace. A site has no finding where only lint sees it. */
export type Problem<F> = Certainty & ({ site: Site | undefined; finding: F } | { site: Site; finding: undefined });

interface Certainty {
  /** The other places that blame names, likeliest first. */
  others: Site[];
  /** Lint agrees with blame, or blame names one place only. */
  isCertain: boolean;
}

/** The findings in their order, at their likeliest place and as warnings, then the rest of lint. */
export function problemsOf<F extends { evidence: Evidence }>(
  workspace: Workspace,
  findings: F[],
  openFiles: string[] = [],
): Problem<F>[] {
  const linted = lint(workspace, openFiles);
  const silenced = findings.length ? suspects(workspace).filter((site) => isSilenced(workspace, site)) : [];
  const seen = findings.flatMap((finding): Problem<F>[] => {
    const [first, ...others] = blame(workspace, finding.evidence);
    if (first && silenced.some((site) => isSamePlace(site, first))) return [];
    const agreed = first && linted.find((site) => isSamePlace(site, first));
    const site = agreed
      ? {
          ...agreed,
          ...(first.hole && { hole: first.hole, filler: first.filler }),
          cause: first.cause,
          severity: 'warning' as const,
        }
      : first;
    const isAlone = first !== undefined && others.every((other) => isSamePlace(other, first));
    return [{ site, finding, others, isCertain: agreed !== undefined || isAlone }];
  });
  const places = seen.flatMap(({ site }) => site ?? []);
  const isSeen = (site: Site): boolean =>
    places.some((place) => isSameSpan(place, site) || (place.filler !== undefined && holds(place.filler, site)));
  const rest = linted.filter((site) => !isSeen(site));
  return [...seen, ...rest.map((site) => ({ site, finding: undefined, others: [], isCertain: true }))];
}

function isSamePlace(a: Site, b: Site): boolean {
  return isSameSpan(a, b) || (a.hole !== undefined && b.hole !== undefined && isSameSpan(a.hole, b.hole));
}

function holds(outer: Span, inner: Span): boolean {
  return outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;
}

export function isSameSpan(a: Span, b: Span): boolean {
  return a.file === b.file && a.start === b.start && a.end === b.end;
}

export function keyOf({ file, start, end }: Span): string {
  return `${start} ${end} ${file}`;
}
