import { count, dollars, list, percent, quote } from '../base/format';
import type { Finding } from '../findings/findings';
import { faultId } from '../model/fault';
import type { Steps } from './replay';
import type { Saving } from './result';
import { affectedTurns } from './traffic';
import type { Change, Pricer } from './pricer';

interface Saved {
  usd: number | null;
  tokens: number;
}

/** Each finding's part in the saving of the scenario that cures it. */
export function* savingsOf(pricer: Pricer, changes: Change[]): Steps<Saving[]> {
  const cures = new Map<Finding, Change>();
  const gains = new Map<Change | undefined, number>();
  for (const change of changes) {
    const result = yield* pricer.run([change]);
    gains.set(change, pricer.gain(result));
    for (const finding of pricer.cured(change.findings, result)) {
      // The first scenario that cures a finding is its usual fix. A pause has two, and only their price differs.
      const isCheaper =
        finding.cause === 'expired' && pricer.gain(result) > (gains.get(cures.get(finding)) ?? Infinity);
      if (!cures.has(finding) || isCheaper) cures.set(finding, change);
    }
  }
  const savings: Saving[] = [];
  for (const finding of pricer.traffic.findings) {
    const change = cures.get(finding);
    if (!change) continue;
    const { id, evidence } = finding;
    const chosen = change.placements[id] ?? 'stored';
    const saving = yield* savingOfOne(finding, cures, pricer);
    let placements: Saving['placements'] = null;
    if (evidence.reminder) {
      const other = chosen === 'stored' ? 'trailing' : 'stored';
      const placed = new Map(
        [...cures].map(([one, cure]) => [one, cure === change ? pricer.placed(cure, other) : cure]),
      );
      const { summary } = yield* savingOfOne(finding, placed, pricer);
      placements = { stored: summary, trailing: summary, [chosen]: saving.summary };
    }
    savings.push({ finding: id, scenario: change.scenario.id, ...saving, placements });
  }
  return savings;
}

function* savingOfOne(
  finding: Finding,
  cures: Map<Finding, Change>,
  pricer: Pricer,
): Steps<Pick<Saving, 'savedUsd' | 'together' | 'summary'>> {
  const { isReliable } = pricer.fidelity;
  const own = new Set(finding.turns);
  const others = [...cures.keys()].filter((other) => other !== finding && other.turns.some((n) => own.has(n)));
  const alone = yield* savedBy([finding], cures, pricer);
  const together = others.length ? yield* savedBy([finding, ...others], cures, pricer) : alone;
  if (together.gain > Math.max(alone.gain, 0)) {
    const titles = list([...new Set(others.map(({ title }) => quote(title)))], 2);
    return {
      savedUsd: alone.usd,
      together: { findings: others.map(({ id }) => id), savedUsd: together.usd },
      summary: isReliable
        ? `${describeSaving(together, pricer)} together with fixing ${titles}; alone, it ${describeSaving(alone, pricer)}`
        : describeSaving(together, pricer),
    };
  }
  const remark = isReliable && alone.gain <= 0 ? rivalOf(finding, pricer) : '';
  return { savedUsd: alone.usd, together: null, summary: describeSaving(alone, pricer) + remark };
}

/** Why mending a finding saves nothing, where another fault is the reason. */
function rivalOf(finding: Finding, { traffic }: Pricer): string {
  const faults = finding.turns.flatMap((n) => traffic.turns[n - 1]?.faults ?? []);
  const rival = faults.find((fault) => !finding.faults.includes(faultId(fault)));
  return rival ? `, as ${quote(rival.title)} affects the same turns` : '';
}

export function describeSaving({ usd, tokens }: Saved, { billUsd, fidelity }: Pricer): string {
  if (!fidelity.isReliable)
    return `has no figure, as our estimate matches only ${percent(fidelity.reproduced)} of the bill`;
  if (usd === null && tokens !== 0) {
    return `would have left ${count(Math.abs(tokens))} ${tokens > 0 ? 'fewer' : 'more'} tokens uncached (price unknown)`;
  }
  if (usd === null) return 'would have left as many tokens uncached (price unknown)';
  if (usd === 0) return 'would have cost the same';
  return usd > 0
    ? `would have saved ${dollars(usd)}${billUsd === null ? '' : ` of ${dollars(billUsd)}`}`
    : `would have cost ${dollars(-usd)} more`;
}

/**
 * A rewrite can be narrowed to one cause in one layer, but not to one finding. Where it cures others too, the findings
 * get the share of its saving that arose on turns which none of those others affected.
 */
function* savedBy(findings: Finding[], cures: Map<Finding, Change>, pricer: Pricer): Steps<Saved & { gain: number }> {
  const changes = [...new Set(findings.flatMap((finding) => cures.get(finding) ?? []))].map((change) =>
    pricer.narrowed(change, (other) => findings.some((finding) => isSameKind(finding, other))),
  );
  const result = yield* pricer.run(changes);
  const gains = pricer.gains(result);
  const others = pricer.cured([...cures.keys()], result).filter((other) => !findings.includes(other));
  const theirs = affectedTurns(others);
  const ours = [...affectedTurns(findings)].filter((n) => !theirs.has(n));
  const gross = (turns: number[]): number => turns.reduce((sum, n) => sum + Math.max(0, gains[n - 1] ?? 0), 0);
  const all = [...ours, ...theirs];
  const share = gross(all) ? gross(ours) / gross(all) : ours.length / all.length;
  const { usd, tokens } = pricer.saved(result);
  return {
    usd: usd === null ? null : usd * share || 0,
    tokens: Math.round(tokens * share),
    gain: pricer.gain(result) * share,
  };
}

function isSameKind(a: Finding, b: Finding): boolean {
  return a.cause === b.cause && a.evidence.layer === b.evidence.layer;
}
