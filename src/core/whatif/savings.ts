import { count, dollars, list, percent, quote } from '../base/format';
import { faultId, faultsIn, strikesOf, type Finding } from '../findings/findings';
import type { Placement } from '../model/evidence';
import { ORDINARY_LENGTH, profileOf, savedOver } from '../reminders/profile';
import type { Steps } from './replay';
import type { Saving } from './result';
import { struckAgents, struckTurns, type Traffic } from './traffic';
import type { Change, Trials } from './trials';

interface Saved {
  usd: number | null;
  tokens: number;
}

/** Each finding's part in the saving of the scenario that cures it. */
export function* savingsOf(trials: Trials, changes: Change[]): Steps<Saving[]> {
  const cures = new Map<Finding, Change>();
  for (const change of changes) {
    for (const finding of trials.cured(change.findings, yield* trials.run([change]))) {
      if (!cures.has(finding)) cures.set(finding, change);
    }
  }
  const savings: Saving[] = [];
  for (const finding of trials.traffic.findings) {
    const change = cures.get(finding);
    if (!change) continue;
    const { id, evidence } = finding;
    const chosen = change.placements[id] ?? evidence.reminder?.cheaper;
    const saving = yield* savingOfOne(finding, cures, trials, chosen);
    let placements: Saving['placements'] = null;
    if (evidence.reminder && chosen) {
      const other = chosen === 'stored' ? 'trailing' : 'stored';
      const placed = new Map(
        [...cures].map(([one, cure]) => [one, cure === change ? trials.placed(cure, other) : cure]),
      );
      const { summary } = yield* savingOfOne(finding, placed, trials, other);
      placements = { stored: summary, trailing: summary, [chosen]: saving.summary };
    }
    savings.push({ finding: id, scenario: change.scenario.id, ...saving, placements });
  }
  return savings;
}

function* savingOfOne(
  finding: Finding,
  cures: Map<Finding, Change>,
  trials: Trials,
  placement: Placement | undefined,
): Steps<Pick<Saving, 'savedUsd' | 'together' | 'projected' | 'summary'>> {
  const { isReliable } = trials.fidelity;
  const own = new Set(finding.turns);
  const others = [...cures.keys()].filter((other) => other !== finding && other.turns.some((n) => own.has(n)));
  const alone = yield* savedBy([finding], cures, trials);
  const together = others.length ? yield* savedBy([finding, ...others], cures, trials) : alone;
  if (together.gain > Math.max(alone.gain, 0)) {
    const titles = list([...new Set(others.map(({ title }) => quote(title)))], 2);
    return {
      savedUsd: alone.usd,
      together: { findings: others.map(({ id }) => id), savedUsd: together.usd },
      projected: null,
      summary: isReliable
        ? `${describeSaving(together, trials)} together with mending ${titles}; alone, it ${describeSaving(alone, trials)}`
        : describeSaving(together, trials),
    };
  }
  const projected = placement && alone.usd !== null ? projectionOf(finding, placement, trials.traffic) : null;
  const remarks = isReliable ? remarkOn(finding, alone, trials) + describeProjection(projected) : '';
  const summary = describeSaving(alone, trials) + remarks;
  return { savedUsd: alone.usd, together: null, projected, summary };
}

/** A few test turns cost next to nothing, whatever is wrong with them. */
function projectionOf(finding: Finding, placement: Placement, traffic: Traffic): Saving['projected'] {
  const strikes = strikesOf(finding, traffic.turns);
  const [sent = []] = struckAgents(traffic, [finding]);
  const agent = sent.filter((turn) => traffic.counted.has(turn));
  const isAlone = strikes.every(({ turn }) => faultsIn(finding, turn).length === turn.faults.length);
  if (
    !finding.evidence.reminder ||
    !isAlone ||
    agent.some(({ rules }) => placement === 'trailing' && rules.readsWholeUnits)
  )
    return null;
  const profile = profileOf(agent, strikes);
  if (profile.rate === 0 || profile.length >= ORDINARY_LENGTH) return null;
  return { requests: ORDINARY_LENGTH, savedUsd: savedOver(ORDINARY_LENGTH, placement, profile) };
}

function describeProjection(projected: Saving['projected']): string {
  if (!projected) return '';
  const { requests, savedUsd } = projected;
  const outcome = savedUsd < 0 ? `cost about ${dollars(-savedUsd)} more` : `save about ${dollars(savedUsd)}`;
  return `, and would ${outcome} in a conversation of ${requests} requests`;
}

/** Why a saving is far from what the finding is said to have wasted. */
function remarkOn(finding: Finding, saved: Saved & { gain: number }, { traffic, baseline }: Trials): string {
  const struck = finding.turns.flatMap((n) => traffic.turns[n - 1] ?? []);
  if (saved.gain <= 0) {
    const rivals = struck.flatMap(({ faults }) => faults.filter((fault) => !finding.faults.includes(faultId(fault))));
    return rivals[0] ? `, as ${quote(rivals[0].title)} strikes too` : '';
  }
  const wasWarmer = struck.some(({ n, split }) => split.read > (baseline.turns[n - 1]?.read ?? Infinity));
  const isFarOver = (saved.usd ?? 0) > 2 * (finding.wastedUsd ?? Infinity);
  return wasWarmer && isFarOver ? ' on a cold cache; the real one was warmer, and lost less' : '';
}

export function describeSaving({ usd, tokens }: Saved, { billUsd, fidelity }: Trials): string {
  if (!fidelity.isReliable)
    return `has no figure, as the simulator reproduces only ${percent(fidelity.reproduced)} of the bill`;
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
 * get the share of its saving that arose on turns which none of those others struck.
 */
function* savedBy(findings: Finding[], cures: Map<Finding, Change>, trials: Trials): Steps<Saved & { gain: number }> {
  const changes = [...new Set(findings.flatMap((finding) => cures.get(finding) ?? []))].map((change) =>
    trials.narrowed(change, (other) => findings.some((finding) => isSameKind(finding, other))),
  );
  const result = yield* trials.run(changes);
  const gains = trials.gains(result);
  const others = trials.cured([...cures.keys()], result).filter((other) => !findings.includes(other));
  const theirs = struckTurns(others);
  const ours = [...struckTurns(findings)].filter((n) => !theirs.has(n));
  const gross = (turns: number[]): number => turns.reduce((sum, n) => sum + Math.max(0, gains[n - 1] ?? 0), 0);
  const all = [...ours, ...theirs];
  const share = gross(all) ? gross(ours) / gross(all) : ours.length / all.length;
  const { usd, tokens } = trials.saved(result);
  return {
    usd: usd === null ? null : usd * share || 0,
    tokens: Math.round(tokens * share),
    gain: trials.gain(result) * share,
  };
}

function isSameKind(a: Finding, b: Finding): boolean {
  return a.cause === b.cause && a.evidence.layer === b.evidence.layer;
}
