import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { capitalised, count, dollars, list, percent } from '../../src/core/base/format';
import { BASES, countdown, PRICINGS } from '../../src/core/view/labels';
import type { Overview } from '../../src/core/view/overview';
import type { SidebarState } from '../../src/editor/messages';
import { Link } from '../controls';
import { send } from '../host';
import { Thumbnail } from '../map/thumbnail';
import { Icon } from '../icon';
import { MANY_CONVERSATIONS } from './conversations';
import { hasWaste, wasteText } from './words';

interface Props {
  overview: Overview;
  state: SidebarState;
  /** How many conversations match, where the figures are theirs. */
  matchCount: number | null;
}

export function Summary({ overview, state, matchCount }: Props): VNode {
  const { totals, turns, conversations, chosen } = overview;
  const { hitRate, usd, basis, pricing, unpriced } = totals;
  const isSeveral = chosen === null && conversations.length > 1;
  // A picture of many conversations under each other has no shape to read.
  const hasThumbnail = !isSeveral || conversations.length < MANY_CONVERSATIONS;
  let scope = '';
  if (state.isLoading) scope = ', still reading';
  else if (matchCount !== null) scope = `, for the ${count(matchCount)} that match`;
  else if (isSeveral) scope = `, ${count(conversations.length)} conversations`;
  const nothing = usd ? '$0' : 'Nothing';
  // A local engine counts tokens, and sends no bill.
  const source = basis === 'billed' && totals.wastedSeconds !== null ? 'measured' : BASES[basis];
  return (
    <header class={hasThumbnail ? 'has-thumbnail' : ''}>
      <div class="figures">
        <p class="cut">
          <b class="rate">{percent(hitRate)}</b> cached
        </p>
        <p>
          {hasWaste(totals) ? <b class="is-bad">{wasteText(totals)}</b> : nothing}
          {totals.wastedSeconds && !totals.wastedUsd ? ' of needless waiting' : ' wasted'}
          {Boolean(usd) && <span class="spent dim figure"> of {dollars(usd)}</span>}
        </p>
        <p class="small dim cut" title={`Dollars are ${PRICINGS[pricing]}.`}>
          {capitalised(source)}
          {scope}
        </p>
      </div>
      {hasThumbnail && (
        <button
          type="button"
          class="thumbnail"
          title="Open the Cache Map"
          aria-label="Open the Cache Map"
          onClick={() => send({ type: 'showMap' })}
        >
          <Thumbnail turns={turns} />
        </button>
      )}
      <Countdown expires={state.expires} />
      {unpriced.length > 0 && totals.wastedSeconds === null && (
        <p class="remark small dim">
          No price is known for {list(unpriced)}. <Link onClick={() => send({ type: 'setPrices' })}>Set a Price…</Link>
        </p>
      )}
    </header>
  );
}

function Countdown({ expires }: { expires: number | null }): VNode | null {
  const [, setTick] = useState(0);
  const left = countdown(expires, Date.now());
  useEffect(() => {
    const timer = left ? setTimeout(() => setTick(Date.now()), 1000) : undefined;
    return () => clearTimeout(timer);
  });
  if (!left) return null;
  return (
    <p class="remark line small dim figure">
      <Icon name="clock" /> {left === 'expired' ? 'The cache has expired' : `Cache expires in ${left}`}
    </p>
  );
}
