import type { VNode } from 'preact';
import { count, plural } from '../../src/core/base/format';
import { withControlsShown, withIsolatedQuotes } from '../../src/core/view/labels';
import { FindingPlace, TextLink } from '../map/controls';
import { useShared } from '../map/shared';
import { wasteFigure } from '../map/words';
import { Icon } from '../icon';

/** The first few findings are unfolded. */
const FIRST_OPEN = 3;

export function Findings({ onSelect, skipped }: { onSelect: (turn: number) => void; skipped: number }): VNode {
  const { findings, totals } = useShared().view;
  return (
    <section class="report-findings" aria-label="Findings">
      <h2 class="caps">Findings</h2>
      {skipped > 0 && (
        <p class="is-warning">{plural(skipped, 'record')} of the log could not be read, so turns may be missing.</p>
      )}
      {findings.length === 0 && (
        <p class="dim">{totals.read > 0 ? 'No findings.' : 'No findings, but nothing was read from the cache.'}</p>
      )}
      {findings.map((finding, index) => (
        <details key={finding.id} open={index < FIRST_OPEN}>
          <summary>
            <Icon name="warning" class={finding.isHidden ? 'dim' : 'is-warning'} />
            <b class="grow">{withControlsShown(finding.title)}</b>
            <span class="is-bad figure">{wasteFigure(finding)}</span>
          </summary>
          {finding.message && <p>{withIsolatedQuotes(finding.message)}</p>}
          {finding.isHidden && <p class="dim">It will miss once the finding before it in the prompt is fixed.</p>}
          {finding.isFixed && <p class="is-good">Fixed: a later run no longer has this.</p>}
          {finding.cure && !finding.isFixed && <p class="dim">{withControlsShown(finding.cure)}</p>}
          <p class="finding-links">
            <span class="dim">{plural(finding.turns, 'turn')}</span>
            <FindingPlace finding={finding.id} />
            <TextLink onClick={() => onSelect(finding.worstTurn)}>Show turn {count(finding.worstTurn)}</TextLink>
          </p>
        </details>
      ))}
    </section>
  );
}
