import { render, type VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ToChooser } from '../../src/editor/messages';
import '../base.css';
import { Button, Spinner } from '../controls';
import { send, useHost } from '../host';
import { Consent } from '../trial/consent';
import { Header, OutputButton } from '../trial/header';
import { Icon } from '../icon';
import { Obstacle } from '../trial/obstacle';
import '../trial/trial.css';
import { Detail } from './detail';
import './fix.css';
import { Rows } from './rows';

function Chooser(): VNode | null {
  const [page, setPage] = useState<ToChooser>();
  useHost(setPage);
  const isRunning = page?.trial.step === 'running';
  // The question may have scrolled the rows away, and that is where the results arrive.
  useEffect(() => {
    if (isRunning) window.scrollTo(0, 0);
  }, [isRunning]);
  if (!page) return null;
  const { heading, choices, selected, ticked, applied, isOutdated, trial } = page;
  const choice = choices?.find(({ id }) => id === selected);
  const isTried = choices?.some(({ outcome }) => outcome) ?? false;
  const canTry = choices !== null && trial.step === 'idle' && !applied && !isOutdated;
  return (
    <main class="trial fix">
      <Header heading={heading} trial={trial}>
        {isTried && <OutputButton />}
        {canTry && (
          <Button appearance={isTried ? 'secondary' : 'primary'} onClick={() => send({ type: 'plan' })}>
            <Icon name="play" /> {isTried ? 'Try Again…' : 'Try on Your Agent…'}
          </Button>
        )}
      </Header>
      {isOutdated && (
        <div class="banner" role="status">
          <Icon name="warning" class="is-uncached" />
          <p class="grow">The code has changed, so these fixes and their trials no longer hold.</p>
          <Button appearance="primary" onClick={() => send({ type: 'refresh' })}>
            Find Fixes Again
          </Button>
        </div>
      )}
      {choices ? (
        <Rows page={page} choices={choices} />
      ) : (
        <p class="waiting">
          <Spinner /> Working out the fixes…
        </p>
      )}
      {trial.step === 'consent' && (
        <Consent
          trial={trial}
          purpose={ticked.length === 1 ? 'try this fix' : `try these ${ticked.length} fixes`}
          summary="First unchanged, then with each fix. A fix reaches your files only when you apply it."
          canSendByHand={false}
        />
      )}
      <Obstacle trial={trial} canSendByHand={false} />
      {choice && <Detail page={page} choice={choice} />}
    </main>
  );
}

render(<Chooser />, document.getElementById('root') as HTMLElement);
