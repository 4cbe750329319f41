import type { VNode } from 'preact';
import { plural } from '../../src/core/base/format';
import type { ToChooser } from '../../src/editor/messages';
import type { ChoiceView } from '../../src/api/editor/choice-view';
import { Button, Link } from '../controls';
import { send } from '../host';
import { Figures } from '../trial/figures';
import { Icon } from '../icon';
import { isProof, State } from '../trial/states';
import { File } from './diff';

interface Props {
  page: ToChooser;
  choice: ChoiceView;
}

/** The selected fix: its diff, what its trial has shown, and the way to apply it. */
export function Detail({ page, choice }: Props): VNode {
  const { id, title, note, diffs, state, outcome } = choice;
  return (
    <section class="detail stack" aria-label={title}>
      <div class="title">
        <h2 class="grow">{title}</h2>
        <p class="buttons">
          <Button onClick={() => send({ type: 'openDiff', choice: id })}>
            <Icon name="diff-multiple" /> Open in Diff Editor
          </Button>
          {!page.applied && <Apply page={page} choice={choice} />}
        </p>
      </div>
      {id === page.applied && <Applied page={page} choice={choice} />}
      <p class="dim">{note}</p>
      {outcome && state !== 'proven' && (
        <p class="message">
          <State state={state} /> {outcome.message}{' '}
          {outcome.hasNoEffect && (
            <Link onClick={() => send({ type: 'give', input: 'build' })}>Add Build Command…</Link>
          )}
        </p>
      )}
      <div class="files">
        {diffs.map((diff) => (
          <File key={`${id} ${diff.name}`} {...diff} />
        ))}
      </div>
      {outcome && <Figures outcome={outcome} sidebar={page.heading.sidebar} />}
    </section>
  );
}

function Apply({ page, choice: { id, state, outcome, diffs } }: Props): VNode {
  let label = 'Apply Untried';
  if (isProof(state)) label = `Apply to ${plural(diffs.length, 'File')}`;
  else if (outcome) label = 'Apply Anyway';
  return (
    <Button
      appearance={isProof(state) ? 'primary' : 'secondary'}
      disabled={page.isOutdated || page.trial.step === 'running'}
      onClick={() => send({ type: 'apply', choice: id })}
    >
      {label}
    </Button>
  );
}

function Applied({ page, choice: { state, outcome } }: Props): VNode {
  const isProven = isProof(state);
  let text = 'Applied untried. Nothing shows yet that it works.';
  if (isProven) text = 'Applied and saved, as it was proven.';
  else if (outcome) text = 'Applied, though it failed its trial.';
  return (
    <div class="banner" role="status">
      <Icon name={isProven ? 'pass-filled' : 'warning'} class={isProven ? 'is-good' : 'is-uncached'} />
      <p class="grow">{text}</p>
      <p class="buttons">
        {isProven && (
          <Button appearance="primary" onClick={() => send({ type: 'keepFixed' })}>
            Add Regression Test…
          </Button>
        )}
        {!isProven && page.heading.sidebar && (
          <Button appearance="primary" onClick={() => send({ type: 'tryApplied' })}>
            Try on Your Agent…
          </Button>
        )}
        <Button onClick={() => send({ type: 'undo' })}>Undo</Button>
      </p>
    </div>
  );
}
