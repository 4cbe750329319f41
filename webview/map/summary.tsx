import type { VNode } from 'preact';
import { count, dollars, list, percent, plural } from '../../src/core/base/format';
import type { Fill } from '../../src/core/parts/part';
import { BASES, PRICINGS } from '../../src/core/view/labels';
import { useShared } from './shared';
import { FILLS, wasteFigure } from './words';

const MEANINGS: Record<Fill, string> = {
  read: 'Served from the cache, at the lowest price',
  written: 'New, and stored for the next turn',
  lost: 'Sent before, but paid for again',
  uncached: 'Paid for at the plain input price',
};

/** `shown` is how many turns pass the filter. */
export function Summary({ shown, isLoading }: { shown: number; isLoading: boolean }): VNode {
  const { totals, turns } = useShared().view;
  const { hitRate, usd, wastedSeconds, basis, pricing, unpriced } = totals;
  const waste = wasteFigure(totals);
  const isPriced = usd !== null && wastedSeconds === null;
  const hint = isPriced ? `Dollars are ${PRICINGS[pricing]}.` : `No price is known for ${list(unpriced)}.`;
  return (
    <div class="map-summary">
      <p class="figure">
        <b>{percent(hitRate)}</b> cached
      </p>
      <p title={wastedSeconds === null ? hint : undefined}>
        {waste ? <b class="is-bad">{waste}</b> : 'Nothing'} {wastedSeconds ? 'of needless waiting' : 'wasted'}
        <span class="dim">
          {isPriced && ` of ${dollars(usd)}`}, {BASES[basis]}
          {isLoading && ' · still reading'}
          <span role="status">
            {shown < turns.length && ` · ${count(shown)} of ${plural(turns.length, 'turn')} shown`}
          </span>
        </span>
      </p>
      <ul class="map-legend dim" aria-label="Legend">
        {(Object.keys(FILLS) as Fill[]).map((fill) => (
          <li key={fill} title={MEANINGS[fill]}>
            <span class={`swatch paint-${fill}`} /> {FILLS[fill]}
          </li>
        ))}
        <li title="Where the prompt first differs from the previous turn’s">
          <span class="sign-flag" /> First mismatch
        </li>
        <li title="The request asks the provider to cache up to here">
          <span class="sign-diamond" /> Breakpoint
        </li>
      </ul>
    </div>
  );
}
