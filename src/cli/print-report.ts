import type { PublicFinding, Report } from '../api/report';
import { count, dollars, list, percent, plural, turnList, wasted } from '../core/base/format';
import { groupBy } from '../core/base/group';
import type { CauseId } from '../core/model/evidence';
import { BASES, describeMisses, describeNoFindings, describeSwitch, PRICINGS } from '../core/view/labels';
import { printTurns } from './print-turns';
import { paint, printable, printLine, printSkipped } from './terminal';

const MOST_PLACES = 3;

export function printReport(report: Report, hasSource: boolean): void {
  const { turns, conversations, findings, totals, unavoidable } = report;
  const titles = titlesByTurn(report);
  const byConversation = groupBy(turns, ({ conversation }) => conversation);
  for (const { id, title } of conversations) {
    console.log(paint('bold', printable(`${title} · ${turns[id - 1]?.model ?? 'unnamed model'}`)));
    printTurns(byConversation.get(id) ?? [], report, titles);
    console.log();
  }
  if (turns.length) console.log(paint('bold', findings.length ? 'Findings' : describeNoFindings(totals, unavoidable)));
  for (const [index, finding] of findings.entries()) printFinding(finding, index + 1, report, hasSource);
  if (unavoidable.length) console.log(`\n${paint('bold', 'Unavoidable')}`);
  for (const { message } of unavoidable) console.log(paint('dim', `  ${message}`));
  console.log(turns.length ? `\n${printable(describeTotals(report))}` : 'This log has no turns.');
  for (const note of new Set(turns.flatMap(({ notes }) => notes))) console.log(paint('dim', printable(note)));
  printSkipped(report.skipped);
}

function titlesByTurn({ turns, findings }: Report): Map<number, string> {
  const titles = new Map<number, string>();
  const causes = new Map<number, CauseId>();
  for (const { cause, title, turns: affected } of findings) {
    for (const n of affected) {
      // One finding may join turns with kindred causes. A finding with the turn's own cause comes first.
      const own = turns[n - 1]?.cause;
      if (!own || causes.get(n) === own || (titles.has(n) && cause !== own)) continue;
      titles.set(n, title);
      causes.set(n, cause);
    }
  }
  return titles;
}

function describeTotals({ turns, totals }: Report): string {
  const counts = [plural(totals.turns, 'turn'), describeMisses(totals)];
  for (const kind of ['uncached', 'unknown']) {
    const amount = turns.filter(({ verdict }) => verdict === kind).length;
    if (amount > 0) counts.push(`${amount} ${kind}`);
  }
  if (totals.prompt === 0) return `${plural(totals.turns, 'turn')}, and none with a prompt that counts.`;
  const cached = `${counts.join(', ')}, ${percent(totals.hitRate)} of ${count(totals.prompt)} prompt tokens cached.`;
  const isSelfHosted = turns.every(({ engine, verdict }) => engine !== null || verdict === 'failed');
  if (isSelfHosted && totals.usd === null) {
    const waste = totals.wastedSeconds === null ? plural(totals.lost, 'token') : wasted(totals);
    return `${cached} Wasted: ${waste}. Figures are ${BASES[totals.basis]}.`;
  }
  const sentences = [
    cached,
    `Cost: ${dollars(totals.usd)}. Wasted: ${wasted(totals)}.`,
    `Figures are ${BASES[totals.basis]}. Dollars are ${PRICINGS[totals.pricing]}.`,
  ];
  if (totals.unpriced.length) sentences.push(`No price is known for ${list(totals.unpriced)}; give one with --prices.`);
  return sentences.join(' ');
}

/** What happened, what it cost, and what to do. `place` is what --finding takes. */
function printFinding(finding: PublicFinding, place: number, { turns }: Report, hasSource: boolean): void {
  const { title, cause, message, cure, fixed } = finding;
  const heading = printable(`${fixed ? '✓' : '▲'} ${place}. ${title}`);
  console.log(`\n  ${paint(['bold', fixed ? 'green' : 'red'], heading)}`);
  const modelSwitch = cause === 'model-changed' && turns[(finding.turns[0] ?? 0) - 1]?.cost.modelSwitch;
  const lines = [
    message,
    describeCost(finding),
    modelSwitch && describeSwitch(modelSwitch),
    (hasSource || finding.locations.length > 0) && describePlaces(finding),
    fixed
      ? `Fixed from turn ${fixed.since}: hit rate ${percent(fixed.hitRateBefore)} → ${percent(fixed.hitRateAfter)}.`
      : `Fix: ${cure}`,
  ];
  for (const line of lines) if (line) printLine(`    ${line}`);
}

function describeCost(finding: PublicFinding): string {
  const { turns, hidden, lost, unreadWrite, wastedUsd, wastedSeconds } = finding;
  const where = turnList(turns);
  if (hidden) return `It will miss on ${where} once another finding is fixed.`;
  const tokens = lost + unreadWrite;
  if (tokens === 0) return `It lost no tokens on ${where}.`;
  const cost = (wastedUsd ?? wastedSeconds) === null ? ', at an unknown price' : ` and ${wasted(finding)}`;
  return `It wasted ${plural(tokens, 'token')}${cost}, on ${where}.`;
}

function describePlaces({ cause, locations, client }: PublicFinding): string | undefined {
  const places = locations.slice(0, MOST_PLACES).map(({ file, line }) => `${file}:${line}`);
  const isInTemplate = cause === 'template-rewrote' || cause === 'system-hoisted';
  if (places.length > 0) return `${isInTemplate ? 'Template' : 'Code'}: ${places.join(', ')}`;
  return client ? undefined : 'No matching line in this folder.';
}
