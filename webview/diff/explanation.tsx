import type { VNode } from 'preact';
import type { DiffView } from '../../src/core/view/diff-view';
import { describeSwitch } from '../../src/core/view/labels';
import type { FindingExtras } from '../../src/editor/messages';
import { Button, Link } from '../controls';
import { CodeLink } from '../finding-links';
import { send } from '../host';

interface Props {
  view: DiffView;
  extras: Record<string, FindingExtras>;
  /** Such as `agent.ts:31`. */
  sentFrom: string | null;
}

export function Explanation({ view, extras, sentFrom }: Props): VNode {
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
        {cause && own?.place && (
          <Button
            appearance={own.hasFix ? 'primary' : 'secondary'}
            onClick={() => send({ type: 'fix', finding: cause.finding })}
          >
            {own.hasFix ? 'Fix' : 'How to fix'}
          </Button>
        )}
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
        <p class="dim">
          {cause.cure} {own?.saving && `That ${own.saving}. `}
          <Link label="About this cause" onClick={() => send({ type: 'showCause', cause: cause.cause })}>
            {cause.cause}
          </Link>
        </p>
      )}
      {hidden.map(({ finding, message, client }) => (
        <p key={finding}>
          <span class="is-uncached">△ Behind it:</span> {message}{' '}
          {(!client || extras[finding]?.place) && <CodeLink finding={finding} extras={extras[finding]} />}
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
