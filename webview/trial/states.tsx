import type { VNode } from 'preact';
import type { Choice } from '../../src/api/choice';
import { count } from '../../src/core/base/format';
import type { Outcome } from '../../src/core/model/outcome';
import { Icon } from '../icon';

const STATES: Record<Choice['state'], { label: string; icon: string; tone: string }> = {
  'not-tried': { label: 'Not tried', icon: 'circle-large-outline', tone: 'dim' },
  waiting: { label: 'Waiting', icon: 'watch', tone: 'dim' },
  running: { label: 'Running', icon: 'loading', tone: '' },
  proven: { label: 'Proven', icon: 'pass-filled', tone: 'is-good' },
  'proven-with-loss': { label: 'Proven, but loses text', icon: 'warning', tone: 'is-uncached' },
  'still-misses': { label: 'Still misses', icon: 'error', tone: 'is-bad' },
  'loses-text': { label: 'Loses text', icon: 'error', tone: 'is-bad' },
  'costs-more': { label: 'Costs more', icon: 'arrow-circle-up', tone: 'is-bad' },
  crashed: { label: 'Crashed', icon: 'error', tone: 'is-bad' },
  'not-proven': { label: 'Not proven', icon: 'question', tone: 'is-uncached' },
};

export function State({ state }: { state: Choice['state'] }): VNode {
  const { label, icon, tone } = STATES[state];
  return (
    <span class={tone === 'dim' ? 'state dim' : 'state has-result'}>
      <Icon name={icon} class={tone} /> {label}
    </span>
  );
}

export function isProof(state: Choice['state']): boolean {
  return state === 'proven' || state === 'proven-with-loss';
}

/** The figures of a run that broke off are not those of the conversation. */
export function hasFigures({ state }: Outcome): boolean {
  return state !== 'crashed';
}

export function missesOf({ before, after }: Outcome): string {
  return `${count(before.misses)} ${before.misses === 1 ? 'miss' : 'misses'} became ${count(after.misses)}`;
}
