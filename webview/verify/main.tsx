import { render, type VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Outcome } from '../../src/core/model/outcome';
import type { ToVerdictPanel } from '../../src/editor/messages';
import type { RunProgress } from '../../src/trial/options';
import '../base.css';
import { Button } from '../controls';
import { send, useHost } from '../host';
import { Consent } from '../trial/consent';
import { Figures } from '../trial/figures';
import { Header, OutputButton } from '../trial/header';
import { Icon } from '../icon';
import { Obstacle } from '../trial/obstacle';
import { Progress, turnsDone } from '../trial/progress';
import { isProof, missesOf, State } from '../trial/states';
import '../trial/trial.css';

function VerdictPanel(): VNode | null {
  const [page, setPage] = useState<ToVerdictPanel>();
  useHost(setPage);
  if (!page) return null;
  const { heading, outcome, isOutdated, trial } = page;
  const isIdle = trial.step === 'idle';
  return (
    <main class="trial verify">
      <Header heading={heading} trial={trial}>
        {isIdle && (
          <Button appearance={!outcome || isOutdated ? 'primary' : 'secondary'} onClick={() => send({ type: 'plan' })}>
            <Icon name="play" /> {outcome ? 'Try Again…' : 'Try on Your Agent…'}
          </Button>
        )}
      </Header>
      {trial.step === 'consent' && (
        <Consent
          trial={trial}
          purpose="try the code as it is"
          summary="It is compared with the captured run."
          canSendByHand
        />
      )}
      <Obstacle trial={trial} canSendByHand />
      {trial.step === 'running' && trial.run && <Running run={trial.run} />}
      {isIdle && !outcome && <p class="dim">The code as it is has not been tried.</p>}
      {isIdle && outcome && isOutdated && (
        <p class="banner" role="status">
          <Icon name="warning" class="is-uncached" /> The code has changed since the last trial, so its verdict no
          longer holds.
        </p>
      )}
      {isIdle && outcome && !isOutdated && (
        <>
          <Verdict outcome={outcome} />
          <Figures outcome={outcome} sidebar={heading.sidebar} />
        </>
      )}
    </main>
  );
}

function Running({ run }: { run: RunProgress }): VNode {
  return (
    <section class="stack">
      <p>
        <State state="running" /> {turnsDone(run)}
      </p>
      <Progress run={run} />
      {run.questions && (
        <>
          <h2>Send these to your agent, in this order</h2>
          <ol class="points questions">
            {run.questions.map(({ text, isSent }, index) => (
              <li key={index}>
                <Icon name={isSent ? 'pass-filled' : 'circle-large-outline'} class={isSent ? 'is-good' : 'dim'} />
                <p class="message">
                  <span class="question">{text}</span> {isSent && <span class="dim">sent</span>}
                </p>
              </li>
            ))}
          </ol>
        </>
      )}
    </section>
  );
}

function Verdict({ outcome }: { outcome: Outcome }): VNode {
  const { state, message } = outcome;
  return (
    <section class="verdict stack" role="status">
      <h2>
        <State state={state} />
      </h2>
      <p class="message">
        {isProof(state) && `${missesOf(outcome)}. `}
        {message}
      </p>
      <p class="buttons">
        {isProof(state) ? (
          <Button appearance="primary" onClick={() => send({ type: 'keepFixed' })}>
            Add Regression Test…
          </Button>
        ) : (
          <Button onClick={() => send({ type: 'showRecipe' })}>Show What to Do</Button>
        )}
        {state === 'loses-text' && <Button onClick={() => send({ type: 'acceptLoss' })}>Accept the Loss…</Button>}
        {outcome.hasNoEffect && (
          <Button onClick={() => send({ type: 'give', input: 'build' })}>Add Build Command…</Button>
        )}
        <OutputButton />
      </p>
    </section>
  );
}

render(<VerdictPanel />, document.getElementById('root') as HTMLElement);
