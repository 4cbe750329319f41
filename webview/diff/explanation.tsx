import type { VNode } from 'preact';
import { count, plural } from '../../src/core/base/format';
import type { DiffView } from '../../src/core/view/diff-view';
import { describeSwitch, withIsolatedQuotes } from '../../src/core/view/labels';
import type { Occurrence } from '../../src/core/view/steps';
import type { FindingExtras } from '../../src/editor/messages';
import type { DiffPage } from '../../src/api/editor/protocol';
import { Button, Link } from '../controls';
import { CodeLink, isFixApplied } from '../finding-links';
import { send } from '../host';
import { Icon } from '../icon';
import { Arrow } from './toolbar';

interface Props {
  page: DiffPage;
  extras: Record<string, FindingExtras>;
  /** Such as `agent.ts:31`. */
  sentFrom: string | null;
}

/** What happened and what it cost, which stay in view while the blocks scroll. */
export function Summary({ view }: { view: DiffView }): VNode {
  return (
    <p class="summary">
      <b class="headline">{withIsolatedQuotes(view.headline)}</b> <span class="cost">{view.cost}</span>
    </p>
  );
}

/** What to do. */
export function Advice({ page: { view, occurrences }, extras, sentFrom }: Props): VNode {
  const [cause, ...hidden] = view.faults;
  const own = cause && extras[cause.finding];
  // The user of a coding agent cannot edit its code, and two turns that never met have no finding to fix.
  const isFixable = cause && own && !view.isSupposed && (!cause.client || own.hasFix) && !isFixApplied(own);
  return (
    <div class="advice">
      {cause && (
        <p class="cure">
          <Icon name="lightbulb" />
          <span>
            {cause.cure} {own?.saving && `That ${own.saving}. `}
            <Link onClick={() => send({ type: 'showCause', cause: cause.cause })}>Learn more</Link>
          </span>
        </p>
      )}
      <p class="actions">
        {isFixable && (
          <Button
            appearance={own.hasFix ? 'primary' : 'secondary'}
            onClick={() => send({ type: 'fix', finding: cause.finding })}
          >
            {own.hasFix ? 'Choose a Fix…' : 'Show What to Do'}
          </Button>
        )}
        {cause && (!cause.client || own?.place) && <CodeLink finding={cause.finding} extras={own} />}
        {sentFrom && (
          <span class="sender dim">
            Sent from{' '}
            <Link label="Go to the line that sent this request" onClick={() => send({ type: 'showSender' })}>
              {sentFrom}
            </Link>
          </span>
        )}
        {cause && !view.isSupposed && <Occurrences of={occurrences[cause.finding]} />}
      </p>
      {hidden.map(({ finding, message, client }) => (
        <p key={finding} class="behind">
          <Icon name="warning" />
          <span>
            <span class="dim">Will still miss once that is fixed:</span> {message}{' '}
            {(!client || extras[finding]?.place) && <CodeLink finding={finding} extras={extras[finding]} />}
          </span>
        </p>
      ))}
    </div>
  );
}

/** Says that the blocks are not the request as it was sent, and how to get that. */
export function CaveatNote({ view: { caveat } }: { view: DiffView }): VNode | null {
  if (!caveat) return null;
  return (
    <p class="caveat" role="note">
      <Icon name="info" />
      <span>
        {caveat.text} <span class="dim">{caveat.remedy}</span>{' '}
        {caveat.canCapture && <Link onClick={() => send({ type: 'capture' })}>Open Capture Terminal</Link>}
      </span>
    </p>
  );
}

/** The fine print of the analysis. Where the verdict is only supposed, that comes first and is not folded. */
export function Notes({ view }: { view: DiffView }): VNode {
  const own = view.notes.filter((note) => note !== view.caveat?.text);
  const supposition = view.isSupposed ? own.shift() : undefined;
  const notes = [
    view.modelSwitch && describeSwitch(view.modelSwitch),
    view.diagnosis && `The provider’s own diagnosis: ${view.diagnosis}.`,
    ...own,
  ].filter((note) => note !== null);
  return (
    <>
      {supposition && <p class="dim">{supposition}</p>}
      {notes.length > 0 && (
        <details class="notes dim" open={view.verdict === 'unknown'}>
          <summary>{plural(notes.length, 'note')} on this turn</summary>
          {notes.map((note) => (
            <p key={note}>{note}</p>
          ))}
        </details>
      )}
    </>
  );
}

/** Steps through the turns that one finding affected. */
function Occurrences({ of }: { of: Occurrence | undefined }): VNode | null {
  if (!of || of.count < 2) return null;
  return (
    <span class="occurrences figure dim">
      <Arrow icon="chevron-left" label="Previous turn with this finding" turn={of.previous} />
      {count(of.place)} of {count(of.count)} turns with this finding
      <Arrow icon="chevron-right" label="Next turn with this finding" turn={of.next} />
    </span>
  );
}
