import type { ComponentChildren, VNode } from 'preact';
import { count } from '../../src/core/base/format';
import type { DiffView } from '../../src/core/view/diff-view';
import '../map/bars.css';

/** A layer with a smaller share of the prompt has no room for its name. */
const NARROWEST_LABEL = 0.06;
/** A prediction that is off by a smaller share of the prompt agrees with the bill. */
const SLIGHT_ERROR = 0.01;

/** The prompt to scale, in the colours of the cache map. */
export function PrefixBar({ view: { bar, layers, isRecord } }: { view: DiffView }): VNode {
  const { total, read, predictedRead, lost, lostSpans, isBilled, mismatch, breakpoints } = bar;
  const share = (tokens: number): string => `${Math.min(100, (100 * tokens) / Math.max(total, 1))}%`;
  // Lost tokens are mostly written again, and the legend counts them once.
  const written = Math.max(0, bar.written - lost);
  const uncached = Math.max(0, total - read - lost - written);
  // A transcript (`isRecord`) lacks the tools and the system prompt, so its prediction is not worth showing.
  const isMispredicted = isBilled && !isRecord && Math.abs(predictedRead - read) > total * SLIGHT_ERROR;
  return (
    <div class="prefix">
      <div class="layers">
        {layers.map(
          ({ layer, title, tokens }) =>
            tokens > 0 && (
              <span
                key={layer}
                class="cut"
                title={`${title}: ${count(tokens)} tokens`}
                style={{ width: share(tokens) }}
              >
                {tokens > total * NARROWEST_LABEL && title}
              </span>
            ),
        )}
      </div>
      <div class="bar" role="img" aria-label={`${count(read)} of ${count(total)} tokens read, ${count(lost)} lost`}>
        <i class="written" style={{ width: share(read + bar.written) }} />
        <i class="read" style={{ width: share(read) }} />
        {lostSpans.map(([start, end]) => (
          <i key={start} class="lost" style={{ left: share(start), width: share(end - start) }} />
        ))}
        {isMispredicted && (
          <i class="predicted" title="Where we expected the read to end" style={{ left: share(predictedRead) }} />
        )}
        {mismatch !== null && (
          <i class="mismatch" title={`First mismatch, at token ${count(mismatch)}`} style={{ left: share(mismatch) }} />
        )}
        {breakpoints.map((tokens) => (
          <i
            key={tokens}
            class="breakpoint"
            title={`Breakpoint at token ${count(tokens)}`}
            style={{ left: share(tokens) }}
          />
        ))}
      </div>
      <p class="legend figure">
        <Key fill="read">
          Read from cache {isMispredicted ? `${count(read)} billed, ${count(predictedRead)} predicted` : count(read)}
        </Key>
        {lost > 0 && <Key fill="lost">Lost {count(lost)}</Key>}
        {written > 0 && <Key fill="written">Written {count(written)}</Key>}
        {uncached > 0 && <Key fill="uncached">Uncached {count(uncached)}</Key>}
        {mismatch !== null && <span>◤ First mismatch</span>}
        {breakpoints.length > 0 && <span>◆ Breakpoint</span>}
        <span class="basis">{isBilled ? 'Billed tokens; block sizes are estimated' : 'Estimated tokens'}</span>
      </p>
    </div>
  );
}

function Key({ fill, children }: { fill: string; children: ComponentChildren }): VNode {
  return (
    <span>
      <i class={`key ${fill}`} />
      {children}
    </span>
  );
}
