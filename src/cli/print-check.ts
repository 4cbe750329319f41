import { resolve } from 'node:path';
import type { Check } from '../api/check';
import { percent, plural, quote, turnList, wasted } from '../core/base/format';
import type { Mismatch } from '../core/diff/mismatch';
import { annotation } from '../core/gate/annotation';
import type { Source } from '../core/model/exchange';
import { BASES } from '../core/view/labels';
import { variableIn } from '../system/environment';
import { pathFrom, realPath } from '../system/paths';
import { paint, printable, printLine } from './terminal';

const MOST_PLACES = 3;

/** With the folder of the source, each failure is also a GitHub annotation. */
export function printCheck({ passed, offences, warnings, breaches, notes, totals }: Check, source?: string): void {
  // GitHub wants paths from the root of the checkout.
  const checkout = realPath(variableIn(process.env, 'GITHUB_WORKSPACE') ?? '.');
  const placeOf = ({ file, line }: Source): Source => ({
    file: pathFrom(checkout, resolve(realPath(source ?? '.'), file)),
    line,
  });
  for (const offence of offences) {
    printOffence(offence, source === undefined ? undefined : offence.finding.locations.map(placeOf));
  }
  for (const { cause, message, location } of warnings) {
    const place = placeOf(location);
    printLine(`✕ Lint warning (${cause}), which did not occur in this run`);
    printLine(`    What: ${message}`);
    printLine(`    Code: ${place.file}:${place.line}`);
    console.log(annotation('Cacheblame', printable(message), place));
  }
  for (const breach of breaches) {
    printLine(`✕ ${breach}`);
    if (source !== undefined) console.log(annotation('Cacheblame', printable(breach)));
  }
  for (const note of notes) printLine(`· ${note}`);
  const waste =
    (totals.wastedUsd ?? totals.wastedSeconds) === null
      ? `${plural(totals.lost, 'token')} lost`
      : `${wasted(totals)} wasted`;
  const figures = `${plural(totals.turns, 'turn')}, ${percent(totals.hitRate)} cached, ${waste}`;
  const verdict = passed ? paint('green', 'Passed') : paint('red', 'Failed');
  console.log(`${verdict}: ${figures}. Figures are ${BASES[totals.basis]}.`);
}

function printOffence({ finding, turn, mismatch }: Check['offences'][number], places: Source[] | undefined): void {
  const { title, cause, message, cure, turns, fixed, client } = finding;
  const first = mismatch ? [`First mismatch, in turn ${turn}: ${describeMismatch(mismatch)}`] : [];
  const lines = places?.slice(0, MOST_PLACES).map(({ file, line }) => `${file}:${line}`);
  printLine(`✕ ${title}, on ${turnList(turns)}`);
  const code =
    lines && (lines.length || !client) ? [`Code: ${lines.join(', ') || 'no matching line in this folder'}`] : [];
  // Each line opens with words of ours, because a runner takes one that opens with :: for a command.
  const details = [`What: ${message}`, ...first, ...code];
  const next = fixed
    ? `Note: the run from turn ${fixed.since} no longer shows it. Check a log of that run alone.`
    : `Fix: ${cure} To accept it instead, add --allow ${cause}.`;
  for (const line of [...details, next]) printLine(`    ${line}`);
  if (places) console.log(annotation(printable(title), [message, ...first, cure].map(printable).join('\n'), places[0]));
}

function describeMismatch({ path, before, after }: Mismatch): string {
  if (before === null) return `${path}: ${quote(after ?? '')} was added`;
  if (after === null) return `${path}: ${quote(before)} was removed`;
  return `${path}: ${quote(before)} → ${quote(after)}`;
}
