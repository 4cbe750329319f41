import type { VNode } from 'preact';
import { count } from '../../src/core/base/format';
import { describeSwitch } from '../../src/core/view/labels';
import type { Occurrence } from '../../src/core/view/steps';
import type { FindingExtras } from '../../src/editor/messages';
import type { DiffPage } from '../../src/worker/protocol';
import { Button, Link } from '../controls';
import { CodeLink, isFixApplied } from '../finding-links';
import { send } from '../host';
import { Arrow } from './toolbar';

interface Props {
  page: DiffPage;
  extras: Record<string, FindingExtras>;
  /** Such as `agent.ts:31`. */
  sentFrom: string | null;
}

export function Explanation({ page: { view, occurrences }, extras, sentFrom }: Props): VNode {
  const [cause, ...hidden] = view.faults;
  const own = cause && extras[cause.finding];
  const notes = [
    view.isSupposed &&
      'These two are not parent and child. The verdict is an estimate of what would happen if they were.',
    view.modelSwitch && describeSwitch(view.modelSwitch),
    view.diagnosis && `The provider's own diagnosis: ${view.diagnosis}.`,
    ...view.notes,
  ];
  return (
    <div class="explanation">
      <p class="headline">{view.headline}</p>
      <p class="cost">
        <span>{view.cost}</span>
        {cause && (!cause.client || own?.place) && <CodeLink finding={cause.finding} extras={own} />}
        {cause && own && !isFixApplied(own) && (
          <Button
            appearance={own.hasFix ? 'primary' : 'secondary'}
            onClick={() => send({ type: 'fix', finding: cause.finding })}
          >
            {own.hasFix ? 'Fix' : 'How to fix'}
          </Button>
        )}
        {cause && <Occurrences of={occurrences[cause.finding]} />}
        {sentFrom && (
          <span class="sender dim">
            Sent from{' '}
            <Link label="Go to the line that sent this request" onClick={() => send({ type: 'showSender' })}>
              {sentFrom}
            </Link>
          </span>
        )}
      </p>
      {cause && (
        <p class="cure dim">
          {cause.cure} {own?.saving && `That ${own.saving}. `}
          <Link label="About this cause" onClick={() => send({ type: 'showCause', cause: cause.cause })}>
            {cause.cause}
          </Link>
        </p>
      )}
      {hidden.map(({ finding, message, client }) => (
        <p key={finding}>
          <span class="is-uncached">△ Behind it:</span> {message}{' '}
          {(!client || extras[finding]?.place) && <CodeLink finding={finding} extras={extras[finding]} />}{' '}
          <Occurrences of={occurrences[finding]} />
        </p>
      ))}
      {notes.map(
        (note) =>
          note && (
            <p key={note} class="dim">
              {note}
            </p>
          ),
      )}
    </div>
  );
}

/** Steps through the turns that one finding affected. */
function Occurrences({ of }: { of: Occurrence | undefined }): VNode | null {
  if (!of || of.count < 2) return null;
  return (
    <span class="occurrences figure dim">
      <Arrow sign="‹" label="Previous turn with this fault" turn={of.previous} />
      {count(of.place)} of {count(of.count)} with this fault
      <Arrow sign="›" label="Next turn with this fault" turn={of.next} />
    </span>
  );
}
