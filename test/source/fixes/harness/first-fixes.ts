import { applyFix } from '../../../../src/source/fixes/fix-all';
import { problemsOf } from '../../../../src/source/fixes/problems';
import { remediesFor } from '../../../../src/source/fixes/remedies';

/** Applies the first choice for each problem with no trial, markers last, and returns what it applied. */
export function applyFirstFixes(workspace, findings) {
  const applied = [];
  for (let round = 0; round < 20; round++) {
    const open = findings.filter((each) => !applied.some(({ finding }) => finding === each));
    const isMarker = ({ site }) => Number(/breakpoint/.test(site?.cause ?? ''));
    const next = problemsOf(workspace, open)
      .toSorted((a, b) => isMarker(a) - isMarker(b))
      .map((problem) => ({
        ...problem,
        fix: remediesFor(workspace, problem).fixes.find(({ note }) => !note.includes('Check that the request')),
      }))
      .find(({ fix }) => fix);
    if (!next) break;
    applyFix(workspace, next.fix);
    applied.push(next);
  }
  return applied;
}
