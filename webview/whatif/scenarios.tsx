import type { VNode } from 'preact';
import { count, dollars, percent, shortCount } from '../../src/core/format';
import type { Outcome, ScenarioResult, WhatIf } from '../../src/core/whatif/result';

export function Scenarios({ whatIf: { baseline, scenarios, fidelity } }: { whatIf: WhatIf }): VNode {
  const dearest = Math.max(...[baseline, ...scenarios].map(({ usd }) => usd ?? 0));
  const figures = ({ usd, hitRate, misses }: Outcome): VNode => (
    <>
      <td class="meter">
        {usd !== null && dearest > 0 && <i class="fill-written" style={{ width: `${(100 * usd) / dearest}%` }} />}
      </td>
      <td class="figure">{usd === null ? '?' : dollars(usd)}</td>
      <td class="figure">{percent(hitRate)}</td>
      <td class="figure">{count(misses)}</td>
    </>
  );
  return (
    <section class="scenarios">
      <h1>What each change would have saved</h1>
      <p class="dim">{fidelity.summary}</p>
      <table>
        <thead>
          <tr>
            <th>Change</th>
            <th class="figure">Saved</th>
            <th />
            <th class="figure">Cost</th>
            <th class="figure">Cached</th>
            <th class="figure">Misses</th>
          </tr>
        </thead>
        <tbody>
          <tr>
            <th scope="row">As it was sent, simulated</th>
            <td />
            {figures(baseline)}
          </tr>
          {scenarios.map((scenario) => (
            <tr key={scenario.id} data-scenario={scenario.id}>
              <th scope="row">
                {scenario.title}
                <p class="note dim">{scenario.assumes}</p>
              </th>
              <Saved scenario={scenario} />
              {figures(scenario)}
            </tr>
          ))}
        </tbody>
      </table>
      {scenarios.length === 0 && <p>No scenario applies to this traffic.</p>}
    </section>
  );
}

function Saved({ scenario: { savedUsd, savedTokens } }: { scenario: ScenarioResult }): VNode {
  const saved = savedUsd ?? savedTokens;
  const amount = savedUsd === null ? `${shortCount(Math.abs(saved))} tokens` : dollars(Math.abs(saved));
  return (
    <td class={`figure saved ${saved > 0 ? 'is-good' : saved < 0 ? 'is-bad' : 'dim'}`}>
      {saved < 0 ? `${amount} more` : amount}
    </td>
  );
}
