import type { VNode } from 'preact';
import { dollars, percent, plural } from '../../src/core/base/format';
import type { Outcome, RunCost } from '../../src/core/model/outcome';
import type { Heading } from '../../src/editor/messages';
import { fillsOf, worstPerBar } from './fills';
import { Icon } from '../icon';
import { hasFigures } from './states';
import { whyNotAsSidebar } from './why-not-as-sidebar';

const MOST_BARS = 12;
const MOST_MISSING = 8;
const FILL_NAMES = { read: 'read', lost: 'lost', written: 'written', plain: 'uncached' };

/** What a trial has shown: the text that is gone, the turns before and after, and what else it found. */
export function Figures({ outcome, sidebar }: { outcome: Outcome; sidebar: Heading['sidebar'] }): VNode | null {
  if (!hasFigures(outcome)) return null;
  const { before, after, missing, otherFindings } = outcome;
  const longest = [...before.turns, ...after.turns].reduce((most, { prompt }) => Math.max(most, prompt), 1);
  return (
    <>
      {missing.length > 0 && (
        <section class="missing">
          <h3>The model no longer gets</h3>
          {missing.slice(0, MOST_MISSING).map((text) => (
            <pre key={text}>{text}</pre>
          ))}
          {missing.length > MOST_MISSING && <p class="dim">and {missing.length - MOST_MISSING} more</p>}
        </section>
      )}
      <section class="figures" aria-label="Before and after">
        <Side name="Before" run={before} longest={longest} />
        <Icon name="arrow-right" class="dim" />
        <Side name="After" run={after} longest={longest} />
        <div class="remarks dim">
          <p class="legend">
            {Object.entries(FILL_NAMES).map(([fill, name]) => (
              <span key={fill}>
                <i class={`key fill-${fill}`} />
                {name}
              </span>
            ))}
          </p>
          <p>Input cost, estimated from a replay. It checks the cache and the prompt’s text, not the answers.</p>
          {sidebar && <p>{whyNotAsSidebar(before, sidebar)}</p>}
        </div>
      </section>
      {otherFindings.length > 0 && (
        <p class="dim">
          <Icon name="info" /> Also found, which does not change the verdict:{' '}
          {otherFindings.map(({ title, isNew }) => (isNew ? `${title} (new)` : title)).join('; ')}.
        </p>
      )}
    </>
  );
}

function Side({ name, run, longest }: { name: string; run: RunCost; longest: number }): VNode {
  return (
    <figure>
      <figcaption class="dim figure">
        {name} {run.inputUsd !== null && <b>{dollars(run.inputUsd)}</b>} · {percent(run.hitRate)} cached
      </figcaption>
      <div role="img" aria-label={`${plural(run.turns.length, 'turn')}, of which ${run.misses} missed for this reason`}>
        {worstPerBar(run.turns, MOST_BARS).map((turn, index) => (
          <div key={index} class="turn">
            {fillsOf(turn).map(([fill, tokens]) => (
              <i key={fill} class={`fill-${fill}`} style={{ width: `${(100 * tokens) / longest}%` }} />
            ))}
          </div>
        ))}
      </div>
    </figure>
  );
}
