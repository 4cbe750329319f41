import type { VNode } from 'preact';
import { count } from '../../src/core/base/format';
import { withControlsShown, withInvisiblesShown, withIsolatedQuotes } from '../../src/core/view/labels';
import type { MapFinding } from '../../src/core/view/map';
import type { FirstChange, TurnDetail } from '../../src/core/view/map-detail';
import { ValueChange } from '../diff/text';
import { Icon } from '../icon';
import { CaveatNote } from './caveat';
import { useShared } from './shared';

/** What happened to a turn, what that cost, and what to do. */
export function Why({ detail }: { detail: TurnDetail }): VNode {
  const { view } = useShared();
  const { turn, against, change, notes } = detail;
  const findings = detail.findings.map((id) => view.findings.find((finding) => finding.id === id));
  const [cause, ...behind] = findings.filter((finding) => finding !== undefined);
  const remedy = cause && <Remedy finding={cause} />;
  return (
    <div class="why">
      <div>
        <p>
          {withIsolatedQuotes(detail.headline)} {detail.cost}
        </p>
        {detail.isSupposed && (
          <p class="dim">
            This is an estimate: turn {count(turn)} did not follow turn {count(against ?? 0)}.
          </p>
        )}
        {change && remedy}
        {behind.map(({ id, title }) => (
          <p key={id} class="dim">
            Will miss once that is fixed: {withControlsShown(title)}
          </p>
        ))}
      </div>
      <div>
        {change ? <Change change={change} /> : remedy}
        <CaveatNote caveat={detail.caveat} />
        {notes.map((note) => (
          <p key={note} class="dim why-note">
            {note}
          </p>
        ))}
      </div>
    </div>
  );
}

/** The buttons that lead to a fix where the code is at hand, and otherwise advice. */
function Remedy({ finding: { id, cure, client, isFixed } }: { finding: MapFinding }): VNode {
  const { host, extras } = useShared();
  const { editor } = host;
  const { place, hasFix, result, isOpen } = extras[id] ?? {};
  if (result?.state === 'proven') return <p class="is-good">Fixed, as a trial has shown.</p>;
  if (isFixed && !isOpen) return <p class="is-good">Fixed: a later run no longer has this.</p>;
  const offersFix = editor && hasFix && !client;
  return (
    <>
      {!offersFix && cure && (
        <p class="cure">
          <Icon name="lightbulb" class="is-warning" />
          <span>{withControlsShown(cure)}</span>
        </p>
      )}
      {editor && (offersFix || place) && (
        <p class="why-actions">
          {offersFix && (
            <button
              type="button"
              class="button primary"
              title="Choose a Fix (Ctrl+.)"
              onClick={() => editor.chooseFix(id)}
            >
              <Icon name="lightbulb" /> Choose a Fix…
            </button>
          )}
          {place && (
            <button type="button" class="button" title="Go to the line of code" onClick={() => editor.showCode(id)}>
              <Icon name="go-to-file" /> {place}
            </button>
          )}
        </p>
      )}
    </>
  );
}

function Change({ change: { place, token, left, before, after, right } }: { change: FirstChange }): VNode {
  const inLine = (value: string): string => left + (value.trim() ? value : withInvisiblesShown(value)) + right;
  return (
    <div class="diff-body">
      <p class="dim why-note">
        {withControlsShown(place)}
        {token !== null && ` · first mismatch at token ${count(token)}`}
      </p>
      <ValueChange before={inLine(before)} after={inLine(after)} />
    </div>
  );
}
