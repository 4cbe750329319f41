import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { dollars, list, percent } from '../../src/core/base/format';
import type { Totals } from '../../src/core/turns/totals';
import { BASES, countdown, PRICINGS } from '../../src/core/view/labels';

interface Props {
  totals: Totals;
  model: string | null | undefined;
  expires: number | null;
  isLoading: boolean;
}

export function Summary({ totals, model, expires, isLoading }: Props): VNode {
  const { hitRate, wastedUsd, usd, basis, unpriced } = totals;
  const facts = [isLoading && 'still reading', BASES[basis], usd !== null && `${dollars(usd)} spent`, model]
    .filter(Boolean)
    .join(' · ');
  return (
    <div>
      <p class="summary figure">
        <span>
          <b>{percent(hitRate)}</b> cached
        </span>
        <span>
          <b class={wastedUsd ? 'is-bad' : ''}>{wastedUsd === null ? '?' : dollars(wastedUsd)}</b> wasted
        </span>
      </p>
      <p class="facts line dim">
        <span class="cut grow" title={`${facts}. Dollars are ${PRICINGS[totals.pricing]}.`}>
          {facts}
        </span>
        <Countdown expires={expires} />
      </p>
      {unpriced.length > 0 && (
        <p class="facts dim">No price is known for {list(unpriced)}. Set one in cacheblame.prices.</p>
      )}
    </div>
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
    <span class="figure" title="Until the newest cache entry expires">
      {left === 'expired' ? left : `${left} left`}
    </span>
  );
}
