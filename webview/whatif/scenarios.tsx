import type { VNode } from 'preact';
import { count, dollars, percent, shortCount } from '../../src/core/base/format';
import type { CauseId } from '../../src/core/model/evidence';
import type { ScenarioId, ScenarioResult } from '../../src/core/whatif/result';
import type { FindingExtras } from '../../src/editor/messages';
import type { WhatIfPage } from '../../src/worker/protocol';
import { Link } from '../controls';
import { FixLink } from '../finding-links';
import { send } from '../host';
import { Folded } from './folded';

interface Props {
  page: WhatIfPage;
  extras: Record<string, FindingExtras>;
}

const MOST_CURES = 3;

/** The cause whose section of the docs tells how each change is made. */
const CAUSES: Record<ScenarioId, CauseId | null> = {
  'move-to-reminder': 'dynamic-value',
  'sort-tools': 'tools-reordered',
  'stable-tools': 'tool-set-changed',
  'defer-tools': 'tool-set-changed',
  'safe-fork': 'unsafe-fork',
  'place-breakpoints': 'breakpoint-misplaced',
  'longer-ttl': 'expired',
  'keep-alive': 'expired',
  'stay-on-model': 'model-changed',
  all: null,
};

/** The changes that help, and what they save together. */
export function Recommendation({ page, extras }: Props): VNode {
  const { scenarios, fidelity, billUsd } = page.whatIf;
  const best = scenarios.find(({ id }) => id === 'all');
  const steps = scenarios.filter(({ id }) => best?.includes.includes(id));
  const share = best?.savedUsd && billUsd ? ` (${percent(best.savedUsd / billUsd)})` : '';
  const headline = !fidelity.isReliable
    ? `No saving is stated: the simulator reproduces only ${percent(fidelity.reproduced)} of this bill.`
    : best
      ? `${steps.length > 1 ? `These ${steps.length} changes` : 'This change'} ${best.summary}${share}`
      : `No change ${scenarios.some(({ client }) => client) ? 'of yours ' : ''}that can be replayed would have saved anything.`;
  const isOverWaste = fidelity.isReliable && (best?.savedUsd ?? 0) > (page.wastedUsd ?? Infinity);
  return (
    <section class="recommendation">
      {page.conversation !== null && <p class="cut dim">In “{page.conversation}”</p>}
      <h1>{headline}</h1>
      {steps.length > 0 && !fidelity.isReliable && <p>In the replay, these help:</p>}
      <ul>
        {steps.map((step) => (
          <li key={step.id}>
            <b>{step.title}</b>
            <Cures scenario={step} page={page} extras={extras} />
          </li>
        ))}
      </ul>
      {isOverWaste && (
        <p class="note dim">
          That is more than the {dollars(page.wastedUsd)} wasted, which counts only lost tokens. A change can also
          shorten prompts, share more of them or run them on a cheaper model, and its saving is simulated.
        </p>
      )}
      <Folded
        name="fidelity"
        summary={
          fidelity.reproduced === null
            ? 'Estimated: this log has no bills'
            : `The simulator reproduces ${percent(fidelity.reproduced)} of the bill`
        }
      >
        <p>{fidelity.summary}</p>
      </Folded>
    </section>
  );
}

export function Scenarios({ page, extras }: Props): VNode | null {
  const { billUsd, scenarios, fidelity } = page.whatIf;
  const listed = scenarios.filter(({ id, includes }) => id !== 'all' || includes.length > 1);
  if (!listed.length) return null;
  return (
    <section class="scenarios">
      <h1>Each change on its own</h1>
      <table>
        <thead>
          <tr>
            <th>Change</th>
            <th class="figure">Saved</th>
            <th class="figure minor">Bill</th>
          </tr>
        </thead>
        <tbody>
          <tr class="minor">
            <th scope="row">As it was sent</th>
            <td />
            <td class="figure minor">{billUsd === null ? '?' : dollars(billUsd)}</td>
          </tr>
          {listed.map((scenario) => (
            <tr key={scenario.id} data-scenario={scenario.id}>
              <th scope="row">
                {scenario.title}
                {scenario.id !== 'all' && <Cures scenario={scenario} page={page} extras={extras} />}
                <Folded name={scenario.id} summary="Assumptions">
                  <p>{scenario.assumes}</p>
                  <p>
                    Simulated, the hit rate goes from {percent(page.whatIf.baseline.hitRate)} to{' '}
                    {percent(scenario.hitRate)}, and the misses from {count(page.whatIf.baseline.misses)} to{' '}
                    {count(scenario.misses)}.
                  </p>
                </Folded>
              </th>
              {fidelity.isReliable ? (
                <Saved usd={scenario.savedUsd} tokens={scenario.savedTokens} />
              ) : (
                <td class="figure">–</td>
              )}
              <td class="figure minor">{scenario.billUsd === null ? '–' : dollars(scenario.billUsd)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** The findings that a change cures, each with the way to its fix. A change that cures none links to what it takes. */
function Cures({ scenario: { id, cures, client: maker }, page, extras }: Props & { scenario: ScenarioResult }): VNode {
  const cause = CAUSES[id];
  const cured = page.findings.filter((finding) => cures.includes(finding.id));
  return (
    <div class="note">
      {maker && <p class="is-uncached">Only the makers of {maker} can do this.</p>}
      {cured.slice(0, MOST_CURES).map(({ id: finding, title, client, worstTurn }) => (
        <p key={finding} class="cure">
          <span class="dim">
            Cures “{title}”{client && !maker && ` in ${client}`}
          </span>
          <Link onClick={() => send({ type: 'showTurn', turn: worstTurn })}>Diff</Link>
          {!maker && <FixLink finding={finding} extras={extras[finding]} />}
        </p>
      ))}
      {cured.length > MOST_CURES && <p class="dim">and {count(cured.length - MOST_CURES)} more in the sidebar</p>}
      {cured.length === 0 && !maker && cause && (
        <Link onClick={() => send({ type: 'showCause', cause })}>How to do it</Link>
      )}
    </div>
  );
}

function Saved({ usd, tokens }: { usd: number | null; tokens: number }): VNode {
  const saved = usd ?? tokens;
  const amount = usd === null ? `${shortCount(Math.abs(saved))} tokens` : dollars(Math.abs(saved));
  return (
    <td class={`figure saved ${saved > 0 ? 'is-good' : saved < 0 ? 'is-bad' : 'dim'}`}>
      {saved < 0 ? `${amount} more` : amount}
    </td>
  );
}
