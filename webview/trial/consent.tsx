import type { ComponentChildren, VNode } from 'preact';
import { duration, list } from '../../src/core/base/format';
import type { TrialView } from '../../src/editor/messages';
import type { TrialPlan } from '../../src/trial/plan';
import { Button, Link } from '../controls';
import { send } from '../host';
import { Card } from './card';
import { Icon } from '../icon';

const ORIGINS = {
  capture: 'The command comes from the capture. Check it first.',
  command: 'This is the command that you gave.',
  driver: 'This is the driver that you gave. It takes the place of the recorded input.',
};

interface Props {
  trial: TrialView & { step: 'consent' };
  purpose: string;
  /** What the runs are for, as a sentence. */
  summary: string;
  canSendByHand: boolean;
}

export function Consent({ trial, purpose, summary, canSendByHand }: Props): VNode {
  const { plan, commandLine, origin, isInteractive, acceptsLoss } = trial;
  const times = plan.mostRuns === 1 ? 'once' : `up to ${plan.mostRuns} times`;
  return (
    <Card title={`Run your agent ${times} to ${purpose}?`}>
      <p class="dim">{summary}</p>
      <div class="consent">
        <div>
          <Commands plan={plan} commandLine={commandLine} />
          <p class="small dim">{ORIGINS[origin]}</p>
          <p class="small links">
            <Link onClick={() => send({ type: 'give', input: origin === 'driver' ? 'driver' : 'command' })}>
              Change Command…
            </Link>
            <Link onClick={() => send({ type: 'give', input: 'build' })}>
              {plan.build ? 'Change Build Command…' : 'Add Build Command…'}
            </Link>
            {origin !== 'driver' && <Link onClick={() => send({ type: 'give', input: 'driver' })}>Use a Driver…</Link>}
            {canSendByHand && !isInteractive && (
              <Link onClick={() => send({ type: 'sendByHand' })}>Send the Questions Myself…</Link>
            )}
          </p>
        </div>
        <ul class="points">
          <Risks plan={plan} />
          {acceptsLoss && (
            <Point icon="warning" title="You accept that text is gone">
              The verdict allows for the changing text that you removed.
            </Point>
          )}
          <Point icon="history" title="Replies come from the recording">
            Replayed requests reach no provider and cost nothing.
          </Point>
          <Point icon="files" title="It runs in a temporary copy">
            Your edits are saved first. The copy is not a sandbox.
          </Point>
          {isInteractive ? (
            <Point icon="terminal" title="You send the questions">
              Your agent starts in a terminal, and this page ticks each one off.
            </Point>
          ) : (
            <Point icon="watch" title={`A run ends after ${duration(plan.timeLimitSeconds)} without a request`}>
              You can stop sooner.
            </Point>
          )}
        </ul>
      </div>
      <p class="buttons">
        <Button appearance="primary" onClick={() => send({ type: 'run' })}>
          <Icon name="play" /> {plan.mostRuns === 1 ? 'Run Once' : `Run up to ${plan.mostRuns} Times`}
          {plan.asks.length > 0 && '…'}
        </Button>
        <Button onClick={() => send({ type: 'dismiss' })}>Cancel</Button>
      </p>
    </Card>
  );
}

function Commands({ plan, commandLine }: { plan: TrialPlan; commandLine: string }): VNode {
  return (
    <div class="commands">
      <pre>{commandLine}</pre>
      <p class="small dim">in a copy of {plan.folder}</p>
      {plan.build && (
        <>
          <pre>{plan.build}</pre>
          <p class="small dim">before each run</p>
        </>
      )}
      {plan.checks.length > 0 && (
        <>
          <pre>{plan.checks.join('\n')}</pre>
          <p class="small dim">the project’s own checks, on each edit</p>
        </>
      )}
    </div>
  );
}

/** Nothing here is cut short: the user agrees to all of it. */
function Risks({ plan: { toolCalls, localServices, asks } }: { plan: TrialPlan }): VNode {
  const tools = toolCalls.map(({ name, count }) => (count > 1 ? `${name} (${count} times)` : name));
  const values = asks.map(({ name, purpose }) => `${name} (${purpose})`);
  return (
    <>
      <Point icon="warning" title={tools.length ? 'Your tools really run' : 'Your code really runs'}>
        {tools.length
          ? `${list(tools, Infinity)}, in each run. They can use the network and any file that you can.`
          : 'The recording calls no tool. Your code can still use the network and any file that you can.'}
      </Point>
      {localServices.length > 0 && (
        <Point icon="warning" title="Local services really get requests">
          The captured run connected to {list(localServices, Infinity)}.
        </Point>
      )}
      {values.length > 0 && (
        <Point icon="key" title="You are asked for what the capture withheld">
          {list(values, Infinity)}. Nothing that you enter is stored.
        </Point>
      )}
    </>
  );
}

function Point({ icon, title, children }: { icon: string; title: string; children: ComponentChildren }): VNode {
  return (
    <li>
      <Icon name={icon} class={icon === 'warning' ? 'is-uncached' : ''} />
      <div>
        <b>{title}</b>
        <p class="dim">{children}</p>
      </div>
    </li>
  );
}
