import type { VNode } from 'preact';
import { count } from '../../src/core/base/format';
import { commonPrefix, commonSuffix } from '../../src/core/diff/text';
import { defused, revealed } from '../../src/core/view/labels';
import type { MapFinding } from '../../src/core/view/map';
import type { FirstChange, TurnDetail } from '../../src/core/view/map-detail';
import { Icon } from '../trial/icon';
import { pieceAt, type PlacedLayout } from './layouts';
import { useShared } from './shared';
import { LAYER_NAMES } from './words';

/** What happened to a turn, what that cost, and what to do. */
export function Why({ detail, layout }: { detail: TurnDetail; layout: PlacedLayout | undefined }): VNode {
  const { view } = useShared();
  const findings = detail.findings.map((id) => view.findings.find((finding) => finding.id === id));
  const [cause, ...behind] = findings.filter((finding) => finding !== undefined);
  return (
    <div class="why">
      <div class="why-words">
        <p>
          {defused(detail.headline)} {detail.cost}
        </p>
        {detail.isSupposed && (
          <p class="dim">
            Turn {count(detail.turn)} did not follow turn {count(detail.against ?? 0)}. This is an estimate of what
            would happen if it had.
          </p>
        )}
        {cause && <Remedy finding={cause} />}
        {behind.map(({ id, title }) => (
          <p key={id} class="dim">
            Will miss once that is fixed: {defused(title)}
          </p>
        ))}
      </div>
      {(detail.change ?? detail.notes.length > 0) && (
        <div class="why-change">
          {detail.change && <Change change={detail.change} layout={layout} />}
          {detail.notes.map((note) => (
            <p key={note} class="dim why-note">
              {note}
            </p>
          ))}
        </div>
      )}
    </div>
  );
}

/** The buttons that lead to a fix where the code is at hand, and otherwise advice. */
function Remedy({ finding: { id, cure, client } }: { finding: MapFinding }): VNode {
  const { host, extras } = useShared();
  const { editor } = host;
  const { place, hasFix, result } = extras[id] ?? {};
  const offersFix = editor && (hasFix || (place && !client)) && result?.state !== 'proven';
  return (
    <>
      {!offersFix && cure && (
        <p class="cure">
          <Icon name="lightbulb" tone="is-warning" />
          <span>{defused(cure)}</span>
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
              <Icon name="lightbulb" /> {hasFix ? 'Choose a Fix…' : 'See How to Fix…'}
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

function Change({ change, layout }: { change: FirstChange; layout: PlacedLayout | undefined }): VNode {
  const { parameter, token, left, before, after, right } = change;
  const part = layout && pieceAt(layout, token + 0.5)?.part;
  const inPrompt = `first mismatch at token ${count(token)}`;
  const place = part ? `${LAYER_NAMES[part.layer]} › ${part.name} · ${inPrompt}` : inPrompt;
  const start = commonPrefix(before, after);
  const end = commonSuffix(before, after, start);
  const side = (name: 'before' | 'after', value: string): VNode => {
    const changed = value.slice(start, value.length - end);
    return (
      <p class={`change-line change-${name}`} aria-label={name}>
        {defused(left + value.slice(0, start))}
        <mark>{changed.trim() ? defused(changed) : revealed(changed)}</mark>
        {defused(value.slice(value.length - end) + right)}
      </p>
    );
  };
  return (
    <>
      <p class="dim why-note">{defused(parameter === null ? place : `Request › ${parameter}`)}</p>
      {(before || left || right) && side('before', before)}
      {(after || left || right) && side('after', after)}
    </>
  );
}
