import type { VNode } from 'preact';
import type { FindingExtras } from '../src/editor/messages';
import { Link } from './controls';
import { send } from './host';

/** A fix is in the code, so none is offered. */
export function isFixApplied(extras: FindingExtras | undefined): boolean {
  return extras?.result !== undefined && extras.result.state !== 'failed';
}

/** Every finding leads somewhere: to its edit where there is one, and otherwise to advice. */
export function FixLink({ finding, extras }: { finding: string; extras: FindingExtras | undefined }): VNode {
  return (
    <Link onClick={() => send({ type: 'fix', finding })}>{extras?.hasFix ? 'Choose a Fix…' : 'Show What to Do'}</Link>
  );
}

/** The way from a finding to its line of code, or the word that there is none. */
export function CodeLink({ finding, extras }: { finding: string; extras: FindingExtras | undefined }): VNode | null {
  const state = extras?.result?.state;
  if (state === 'proven') return <span class="is-good">proven on your agent</span>;
  if (state === 'untried') return <span class="is-uncached">applied untried</span>;
  if (extras?.needsTemplate) return <Link onClick={() => send({ type: 'chooseTemplate' })}>Choose Chat Template…</Link>;
  if (extras?.place === undefined) return null;
  if (extras.isEdited) return <span class="dim">{state === 'failed' ? 'edited' : 'edited, not tried yet'}</span>;
  if (extras.place === null)
    return (
      <span class="dim">
        No matching line in this folder. <Link onClick={() => send({ type: 'openFolder' })}>Open Folder…</Link>
      </span>
    );
  return (
    <Link label="Go to the line of code" onClick={() => send({ type: 'showCode', finding })}>
      {extras.place}
    </Link>
  );
}
