import type { ComponentChildren, VNode } from 'preact';
import type { Heading, TrialView } from '../../src/editor/messages';
import type { RunKind } from '../../src/trial/options';
import { Button, Link } from '../controls';
import { send } from '../host';
import { Icon } from '../icon';

const RUN_KINDS: Record<RunKind, string> = {
  control: 'Running it unchanged',
  dye: 'Finding the user’s message',
  edit: 'Trying the edit',
};

interface Props {
  heading: Heading;
  trial: TrialView;
  /** The buttons for when nothing runs. */
  children?: ComponentChildren;
}

export function Header({ heading: { title, place, facts }, trial, children }: Props): VNode {
  return (
    <header>
      <div class="grow">
        <h1>{title}</h1>
        <p class="dim">
          {place && (
            <Link label="Go to the line of code" onClick={() => send({ type: 'showLine' })}>
              {place}
            </Link>
          )}
          {place && facts.length > 0 && ' · '}
          {facts.join(' · ')}
        </p>
      </div>
      <p class="buttons">{trial.step === 'running' ? <Running {...trial} /> : children}</p>
    </header>
  );
}

function Running({ run, mostRuns, isStopping }: TrialView & { step: 'running' }): VNode {
  let progress = 'Getting ready';
  if (run) progress = mostRuns > 1 ? `${RUN_KINDS[run.kind]}, run ${run.run} of at most ${mostRuns}` : '';
  return (
    <>
      <span class="dim figure" role="status">
        {isStopping ? 'Stopping' : progress}
      </span>
      <OutputButton />
      <Button disabled={isStopping} onClick={() => send({ type: 'stop' })}>
        <Icon name="debug-stop" /> Stop
      </Button>
    </>
  );
}

export function OutputButton(): VNode {
  return (
    <Button label="Show what your agent printed" onClick={() => send({ type: 'showOutput' })}>
      <Icon name="output" /> Show Output
    </Button>
  );
}
