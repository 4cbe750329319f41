import type { VNode } from 'preact';
import type { TrialInput, TrialView } from '../../src/editor/messages';
import type { TrialRefusal } from '../../src/api/editor/protocol';
import { Button, Spinner } from '../controls';
import { send } from '../host';
import { Card } from './card';
import { OutputButton } from './header';

interface Props {
  trial: TrialView;
  /** The user may send the questions, which suits one run and not several. */
  canSendByHand: boolean;
}

/** Why nothing runs, and what to do about it. */
export function Obstacle({ trial, canSendByHand }: Props): VNode | null {
  const close = <Button onClick={() => send({ type: 'dismiss' })}>Close</Button>;
  switch (trial.step) {
    case 'planning':
      return (
        <p class="waiting">
          <Spinner /> Reading the recording…
        </p>
      );
    case 'untrusted':
      return (
        <Card title="A trial needs a trusted workspace">
          <p class="dim">It runs your agent and its tools. Nothing has run.</p>
          <p class="buttons">
            <Button appearance="primary" onClick={() => send({ type: 'manageTrust' })}>
              Manage Workspace Trust
            </Button>
            {close}
          </p>
        </Card>
      );
    case 'no-folder':
      return (
        <Card title="A trial needs your agent’s folder">
          <p class="buttons">
            <Button appearance="primary" onClick={() => send({ type: 'openFolder' })}>
              Open Folder…
            </Button>
            {close}
          </p>
        </Card>
      );
    case 'no-traffic':
      return (
        <Card title="A trial needs a capture that shows this">
          <p class="dim">
            So far only the code suggests it. Start your agent in a capture terminal, and ask it two questions or more.
          </p>
          <p class="buttons">
            <Button appearance="primary" onClick={() => send({ type: 'capture' })}>
              Open Capture Terminal
            </Button>
            {close}
          </p>
        </Card>
      );
    case 'refused':
      return (
        <Card title="This could not be tried">
          <p class="message">{trial.message}</p>
          <p class="buttons">
            <Ways reason={trial.reason} canSendByHand={canSendByHand} />
            <OutputButton />
            {close}
          </p>
        </Card>
      );
    default:
      return null;
  }
}

function Ways({ reason, canSendByHand }: Pick<TrialRefusal, 'reason'> & Pick<Props, 'canSendByHand'>): VNode {
  if (reason === 'no-command') return <Give input="command" label="Enter Command…" isFirst />;
  return (
    <>
      <Give input="driver" label="Use a Driver…" isFirst={reason === 'cannot-drive'} />
      {canSendByHand && <Button onClick={() => send({ type: 'sendByHand' })}>Send the Questions Myself…</Button>}
      <Give input="command" label="Change Command…" />
      {reason !== 'cannot-drive' && <Give input="build" label="Add Build Command…" />}
    </>
  );
}

function Give({ input, label, isFirst }: { input: TrialInput; label: string; isFirst?: boolean }): VNode {
  return (
    <Button appearance={isFirst ? 'primary' : 'secondary'} onClick={() => send({ type: 'give', input })}>
      {label}
    </Button>
  );
}
