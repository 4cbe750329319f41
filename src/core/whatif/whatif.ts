import { list, quote } from '../base/format';
import { totalsOf } from '../turns/totals';
import { type Steps } from './replay';
import type { Saving, ScenarioId, ScenarioResult, WhatIf } from './result';
import { describeSaving, savingsOf } from './savings';
import type { Placements } from './scenario';
import { type Traffic } from './traffic';
import { Pricer, type Change } from './pricer';

/** These take a change to the code that builds the request. A client's user can reach the others by a setting or a habit. */
const IN_THE_CODE: ScenarioId[] = ['move-to-reminder', 'sort-tools', 'safe-fork', 'place-breakpoints', 'keep-alive'];

/** What each change that applies would have saved on a session's own traffic. */
export function* whatIfSteps(traffic: Traffic, placements?: Placements): Steps<WhatIf> {
  const pricer = yield* Pricer.of(traffic, placements);
  const changes = yield* pricer.changes();
  const ranked: [gain: number, result: ScenarioResult][] = [];
  for (const change of changes) {
    const { id, title } = change.scenario;
    const result = yield* resultOf(pricer, [change], { id, title, assumes: change.plan.assumes });
    ranked.push([pricer.gain(yield* pricer.run([change])), result]);
  }
  const scenarios = ranked.sort(([a], [b]) => b - a).map(([, result]) => result);
  const helpful = yield* helpfulOf(
    pricer,
    changes.filter((change) => !clientBehind(change)),
  );
  if (helpful.length) {
    const titles = helpful.map(({ scenario }) => quote(scenario.title));
    const assumes = `This applies ${list(titles, titles.length)}, with the same assumptions.`;
    scenarios.push(yield* resultOf(pricer, helpful, { id: 'all', title: 'All that help, together', assumes }));
  }
  return {
    version: 1,
    billUsd: pricer.billUsd,
    pricing: totalsOf([...traffic.counted]).pricing,
    baseline: pricer.baseline.outcome,
    scenarios,
    savings: yield* savingsOf(pricer, changes),
    fidelity: pricer.fidelity,
  };
}

/** Undefined where no scenario cures the finding. */
export function savingOf({ savings }: WhatIf, findingId: string): Saving | undefined {
  return savings.find(({ finding }) => finding === findingId);
}

function* resultOf(
  pricer: Pricer,
  changes: Change[],
  { id, title, assumes }: Pick<ScenarioResult, 'id' | 'title' | 'assumes'>,
): Steps<ScenarioResult> {
  const result = yield* pricer.run(changes);
  const saved = pricer.saved(result);
  const { billUsd, fidelity } = pricer;
  const treated = pricer.traffic.findings.filter((finding) => changes.some((one) => one.findings.includes(finding)));
  return {
    id,
    title,
    ...result.outcome,
    savedUsd: saved.usd,
    billUsd: billUsd === null || saved.usd === null || !fidelity.isReliable ? null : billUsd - saved.usd,
    savedTokens: saved.tokens,
    addedTokens: Math.round(result.addedTokens),
    summary: describeSaving(saved, pricer),
    assumes,
    client: changes.map(clientBehind).find(Boolean) ?? null,
    cures: pricer.cured(treated, result).map((finding) => finding.id),
    includes: changes.map(({ scenario }) => scenario.id),
  };
}

/** The client whose makers alone could make a change. */
function clientBehind({ scenario, findings }: Change): string | null {
  return IN_THE_CODE.includes(scenario.id) && findings.every(({ client }) => client)
    ? (findings[0]?.client ?? null)
    : null;
}

/**
 * Starts from all the changes and leaves out each that the rest do as well without. Trying them one by one would lose
 * two faults that hide each other, since mending either alone saves nothing.
 */
function* helpfulOf(pricer: Pricer, changes: Change[]): Steps<Change[]> {
  let best = changes;
  let gain = pricer.gain(yield* pricer.run(best));
  for (const change of changes.toReversed()) {
    const rest = best.filter((other) => other !== change);
    const without = pricer.gain(yield* pricer.run(rest));
    if (without < gain) continue;
    best = rest;
    gain = without;
  }
  for (const one of [[], ...changes.map((change) => [change])]) {
    const alone = pricer.gain(yield* pricer.run(one));
    if (alone < gain) continue;
    best = one;
    gain = alone;
  }
  return gain > 0 ? best : [];
}
