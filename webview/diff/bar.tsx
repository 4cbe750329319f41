import type { VNode } from 'preact';
import { count, shortCount } from '../../src/core/base/format';
import type { DiffView } from '../../src/core/view/diff-view';

const NARROWEST_LABEL = 0.06;

/** The prompt to scale: its layers, how far the read went, what was lost, the mismatch and the breakpoints. */
export function PrefixBar({ view: { bar, layers } }: { view: DiffView }): VNode {
  const { total, read, predictedRead, lost, lostSpans, isBilled, mismatch, breakpoints } = bar;
  const share = (tokens: number): string => `${Math.min(100, (100 * tokens) / Math.max(total, 1))}%`;
  const rest = Math.max(0, total - read - lost);
  return (
    <div class="prefix">
      <div class="track pointer">
        {mismatch !== null && (
          <span class={mismatch > total * 0.7 ? 'mismatch flipped' : 'mismatch'} style={{ left: share(mismatch) }}>
            <b>▼</b>
            <span>first mismatch, token {count(mismatch)}</span>
          </span>
        )}
      </div>
      <div
        class="track bar"
        role="img"
        aria-label={`${count(read)} of ${count(total)} tokens read, ${count(lost)} lost`}
      >
        <i class="fill-read" style={{ width: share(read) }} />
        {lostSpans.map(([start, end], i) => [
          <i
            key={`before ${start}`}
            class="fill-plain"
            style={{ width: share(start - (lostSpans[i - 1]?.[1] ?? read)) }}
          />,
          <i key={start} class="fill-lost" style={{ width: share(end - start) }} />,
        ])}
        <i class="fill-plain grow" />
        {isBilled && Math.abs(predictedRead - read) > total / 100 && (
          <i class="predicted" title="The predicted end of the read" style={{ left: share(predictedRead) }} />
        )}
        {breakpoints.map((tokens) => (
          <span
            key={tokens}
            class="breakpoint"
            title={`Breakpoint at token ${count(tokens)}`}
            style={{ left: share(tokens) }}
          />
        ))}
      </div>
      <div class="track layers">
        {layers.map(
          ({ layer, tokens }) =>
            tokens > 0 && (
              <span
                key={layer}
                class="cut"
                title={`${layer}: ${count(tokens)} tokens`}
                style={{ width: share(tokens) }}
              >
                {tokens > total * NARROWEST_LABEL && `${layer} ${shortCount(tokens)}`}
              </span>
            ),
        )}
      </div>
      <p class="legend figure">
        <span>
          <i class="key fill-read" />
          read: {isBilled && `${count(read)} billed, `}
          {count(predictedRead)} predicted
        </span>
        {lost > 0 && (
          <span>
            <i class="key fill-lost" />
            lost: {count(lost)}
          </span>
        )}
        <span>
          <i class="key fill-plain" />
          new or not cached: {count(rest)}
        </span>
        {breakpoints.length > 0 && <span>◆ breakpoint</span>}
        <span title="Token boundaries come from o200k_base, and are approximate for other vendors' models.">
          {isBilled ? 'block sizes are estimates, scaled to the bill' : 'all sizes are estimates'}
        </span>
      </p>
    </div>
  );
}
