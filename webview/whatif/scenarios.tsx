import type { VNode } from 'preact';
import { count, dollars, percent, shortCount } from '../../src/core/base/format';
import type { ScenarioId, ScenarioResult, WhatIf } from '../../src/core/whatif/result';
import type { FindingExtras, FromWebview } from '../../src/editor/messages';
import type { WhatIfPage } from '../../src/api/editor/protocol';
import { Link } from '../controls';
import { FixLink } from '../finding-links';
import { send } from '../host';
import { Folded } from './folded';

interface Props {
  page: WhatIfPage;
  extras: Record<string, FindingExtras>;
}

const MOST_FINDINGS = 3;

/** The part of the manual that tells how each change is made. */
const HOW_TO: Record<ScenarioId, FromWebview | null> = {
  'move-to-reminder': { type: 'showTopic', topic: 'reminders' },
  'sort-tools': { type: 'showCause', cause: 'tools-reordered' },
  'stable-tools': { type: 'showCause', cause: 'tool-set-changed' },
  'defer-tools': { type: 'showTopic', topic: 'toolCosts' },
  'safe-fork': { type: 'showCause', cause: 'unsafe-fork' },
  'place-breakpoints': { type: 'showCause', cause: 'breakpoint-misplaced' },
  'longer-ttl': { type: 'showCause', cause: 'expired' },
  'keep-alive': { type: 'showCause', cause: 'expired' },
  'stay-on-model': { type: 'showCause', cause: 'model-changed' },
  all: null,
};

/** The changes that help, and what they save together. */
export function Recommendation({ page, extras }: Props): VNode {
  const { scenarios, fidelity } = page.whatIf;
  const best = scenarios.find(({ id }) => id === 'all');
  const steps = scenarios.filter(({ id }) => best?.includes.includes(id));
  const isOverWaste = fidelity.isReliable && (best?.savedUsd ?? 0) > (page.wastedUsd ?? Infinity);
  return (
    <section class="recommendation">
      {page.conversation !== null && <p class="cut dim">In “{page.conversation}”</p>}
      <h1>{headlineOf(page.whatIf)}</h1>
      {steps.length > 0 && !fidelity.isReliable && <p>In the replay, these help:</p>}
      <ul>
        {steps.map((step) => (
          <li key={step.id}>
            <b>{step.title}</b>
            <Findings scenario={step} page={page} extras={extras} />
          </li>
        ))}
      </ul>
      {isOverWaste && (
        <p class="note dim">
          That is more than the {dollars(page.wastedUsd)} wasted, which counts only lost tokens. A change can also
          shorten prompts, share more of them or run them on a cheaper model, and its saving is an estimate.
        </p>
      )}
      <Folded
        name="fidelity"
        summary={
          fidelity.reproduced === null
            ? 'Estimated: this log has no billed usage'
            : `Our estimate matches ${percent(fidelity.reproduced)} of billed usage`
        }
      >
        <p>
          {fidelity.summary}{' '}
          <Link onClick={() => send({ type: 'showTopic', topic: 'estimates' })}>Read How We Estimate</Link>
        </p>
      </Folded>
    </section>
  );
}

function headlineOf({ scenarios, fidelity, billUsd }: WhatIf): string {
  if (!fidelity.isReliable) {
    return `No saving is stated: our estimate matches only ${percent(fidelity.reproduced)} of billed usage.`;
  }
  const best = scenarios.find(({ id }) => id === 'all');
  if (!best) return 'No change that you could make saves anything in a replay.';
  const changes = best.includes.length > 1 ? `These ${best.includes.length} changes` : 'This change';
  const share = best.savedUsd && billUsd ? ` (${percent(best.savedUsd / billUsd)})` : '';
  return `${changes} ${best.summary}${share}`;
}

export function Scenarios({ page, extras }: Props): VNode | null {
  const { billUsd, scenarios, fidelity } = page.whatIf;
  const listed = scenarios.filter(isWorthListing);
  if (!listed.length) return null;
  return (
    <section class="scenarios">
      <h1>Each change on its own</h1>
      <table>
        <thead>
          <tr>
            <th>Change</th>
            <th class="figure">Saves</th>
            <th class="figure minor">Cost</th>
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
                {scenario.id !== 'all' && <Findings scenario={scenario} page={page} extras={extras} />}
                <Folded name={scenario.id} summary="Assumptions">
                  <p>{scenario.assumes}</p>
                  <p>
                    By our estimate, the cached share goes from {percent(page.whatIf.baseline.hitRate)} to{' '}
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

/** Left out are what only a coding agent's makers could do, and what changes nothing, such as a lifetime that is in use. */
function isWorthListing({ id, includes, client, savedUsd, savedTokens }: ScenarioResult): boolean {
  if (client !== null || (savedUsd === 0 && savedTokens === 0)) return false;
  return id !== 'all' || includes.length > 1;
}

/** The findings that a change fixes, each with the way to its fix. A change that fixes none links to what it takes. */
function Findings({ scenario: { id, cures }, page, extras }: Props & { scenario: ScenarioResult }): VNode {
  const howTo = HOW_TO[id];
  const fixed = page.findings.filter((finding) => cures.includes(finding.id));
  return (
    <div class="note">
      {fixed.slice(0, MOST_FINDINGS).map(({ id: finding, title, client, worstTurn }) => (
        <p key={finding} class="cure">
          <span class="dim">
            Fixes “{title}”{client && ` in ${client}`}
          </span>
          <Link onClick={() => send({ type: 'showTurn', turn: worstTurn })}>Show Diff</Link>
          <FixLink finding={finding} extras={extras[finding]} />
        </p>
      ))}
      {fixed.length > MOST_FINDINGS && <p class="dim">and {count(fixed.length - MOST_FINDINGS)} more in the sidebar</p>}
      {fixed.length === 0 && howTo && <Link onClick={() => send(howTo)}>Show How to Do It</Link>}
    </div>
  );
}

function Saved({ usd, tokens }: { usd: number | null; tokens: number }): VNode {
  const saved = usd ?? tokens;
  const amount = usd === null ? `${shortCount(Math.abs(saved))} tokens` : dollars(Math.abs(saved));
  if (saved < 0) return <td class="figure saved is-bad">{amount} more</td>;
  return <td class={`figure saved ${saved > 0 ? 'is-good' : 'dim'}`}>{amount}</td>;
}
