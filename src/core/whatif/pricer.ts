import type { Finding } from '../findings/findings';
import type { Placement } from '../model/evidence';
import type { RequestRewrite } from './draft';
import { fidelityOf } from './fidelity';
import { baselineOf, replay, type Replay, type Steps } from './replay';
import type { Fidelity } from './result';
import type { Placements, ScenarioPlan, Scenario } from './scenario';
import { deferTools } from './scenarios/defer-tools';
import { keepAlive } from './scenarios/keep-alive';
import { longerTtl } from './scenarios/longer-ttl';
import { moveToReminder } from './scenarios/move-to-reminder';
import { placeBreakpoints } from './scenarios/place-breakpoints';
import { safeFork } from './scenarios/safe-fork';
import { sortTools } from './scenarios/sort-tools';
import { stableTools } from './scenarios/stable-tools';
import { stayOnModel } from './scenarios/stay-on-model';
import type { Traffic } from './traffic';

/** In the order in which they are applied together: text first, then the fork that copies it, then the marks. */
const SCENARIOS = [
  stayOnModel,
  moveToReminder,
  sortTools,
  stableTools,
  deferTools,
  safeFork,
  placeBreakpoints,
  longerTtl,
  keepAlive,
];

/** A stored reminder is the default. A trailing one must save this share of the cost more. */
const TRAILING_LEAD = 0.02;

/** A scenario, planned for some findings. */
export interface Change {
  scenario: Scenario;
  findings: Finding[];
  plan: ScenarioPlan;
  placements: Placements;
}

/** Prices changes by replaying sets of them on one traffic, each set once. */
export class Pricer {
  readonly billUsd: number | null;

  private constructor(
    readonly traffic: Traffic,
    readonly baseline: Replay,
    readonly fidelity: Fidelity,
    private readonly placements: Placements,
  ) {
    this.billUsd = baseline.outcome.usd;
  }

  static *of(traffic: Traffic, placements: Placements = {}): Steps<Pricer> {
    const baseline = yield* baselineOf(traffic);
    return new Pricer(traffic, baseline.replay, fidelityOf(traffic.turns, baseline), placements);
  }

  /** A change for only some of its findings. */
  narrowed(change: Change, keeps: (finding: Finding) => boolean): Change {
    const findings = change.findings.filter(keeps);
    if (findings.length === change.findings.length) return change;
    // Most plans are never run, because another finding has led to the same replay already.
    const stages = (): RequestRewrite[] =>
      change.scenario.plan(this.traffic, findings, change.placements)?.stages() ?? [];
    return { ...change, findings, plan: { ...change.plan, stages } };
  }

  /** A change with all its reminders in one placement. */
  placed(change: Change, placement: Placement): Change {
    const placeable = change.findings.filter(({ evidence }) => evidence.reminder);
    if (!placeable.length) return change;
    const placements = Object.fromEntries(placeable.map(({ id }) => [id, placement]));
    const stages = (): RequestRewrite[] =>
      change.scenario.plan(this.traffic, change.findings, placements)?.stages() ?? [];
    return { ...change, placements, plan: { ...change.plan, stages } };
  }

  /** Each scenario that applies, for all the findings that it treats. */
  *changes(): Steps<Change[]> {
    const changes: Change[] = [];
    for (const scenario of SCENARIOS) {
      const findings = this.traffic.findings.filter((finding) => scenario.treats(finding));
      const plan = scenario.plan(this.traffic, findings, this.placements);
      if (plan) changes.push(yield* this.cheaperPlaced({ scenario, findings, plan, placements: this.placements }));
    }
    return changes;
  }

  /** The change with the reminders that no fix has placed as trailing ones, if a replay shows that to cost less. */
  private *cheaperPlaced(stored: Change): Steps<Change> {
    const { scenario, findings } = stored;
    const open = findings.filter(
      ({ id, evidence: { reminder } }) => reminder && !reminder.trailingHarm && !stored.placements[id],
    );
    if (scenario !== moveToReminder || !open.length) return stored;
    const placements = { ...stored.placements, ...Object.fromEntries(open.map(({ id }) => [id, 'trailing' as const])) };
    const plan = scenario.plan(this.traffic, findings, placements);
    if (!plan) return stored;
    const trailing = { scenario, findings, plan, placements };
    const weightOf = ({ turns }: Replay): number => turns.reduce((sum, { weight }) => sum + weight, 0);
    const ifStored = yield* this.run([stored]);
    const ifTrailing = yield* this.run([trailing]);
    const lead = weightOf(ifStored) - weightOf(ifTrailing);
    return lead > weightOf(this.baseline) * TRAILING_LEAD && this.gain(ifTrailing) > this.gain(ifStored)
      ? trailing
      : stored;
  }

  run(changes: Change[]): Steps<Replay> {
    const ordered = changes.toSorted((a, b) => SCENARIOS.indexOf(a.scenario) - SCENARIOS.indexOf(b.scenario));
    const keys = ordered.map(
      ({ scenario, findings, placements, plan }) =>
        plan.key ?? JSON.stringify([scenario.id, findings.map(({ id }) => [id, placements[id] ?? 'stored'])]),
    );
    return replay(this.traffic, keys.join(), () => ordered.flatMap(({ plan }) => plan.stages()));
  }

  /** What a replay saves on each turn: dollars, or where a price is unknown, tokens at the usual ratios. */
  gains({ turns, outcome }: Replay): number[] {
    const unit = outcome.usd === null || this.baseline.outcome.usd === null ? 'weight' : 'usd';
    return turns.map((turn, i) => (this.baseline.turns[i]?.[unit] ?? 0) - (turn[unit] ?? 0));
  }

  gain(result: Replay): number {
    return this.gains(result).reduce((sum, gain) => sum + gain, 0);
  }

  saved({ outcome }: Replay): { usd: number | null; tokens: number } {
    const before = this.baseline.outcome;
    return {
      usd: before.usd === null || outcome.usd === null ? null : before.usd - outcome.usd,
      tokens: before.prompt - before.read - (outcome.prompt - outcome.read),
    };
  }

  /** A finding that the baseline does not reproduce is cured by nothing, since no replay could show it. */
  cured(findings: Finding[], { occurrences }: Replay): Finding[] {
    const times = ({ faults }: Finding, counts: Replay['occurrences']): number =>
      faults.reduce((sum, id) => sum + (counts.get(id) ?? 0), 0);
    return findings.filter((finding) => times(finding, occurrences) < times(finding, this.baseline.occurrences));
  }
}
