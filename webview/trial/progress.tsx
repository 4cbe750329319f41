import type { VNode } from 'preact';
import type { RunProgress } from '../../src/trial/options';

const MOST_SEGMENTS = 20;

export function turnsDone({ answered, calls }: RunProgress): string {
  return `${answered} of ${calls} turns`;
}

/** One segment for each recorded turn. The words beside it say the same. */
export function Progress({ run: { answered, calls } }: { run: RunProgress }): VNode {
  const segments = Math.min(calls, MOST_SEGMENTS);
  const done = Math.floor((segments * answered) / calls);
  return (
    <span class="progress" aria-hidden="true">
      {Array.from({ length: segments }, (_, index) => (
        <i key={index} class={index < done ? 'fill-written' : 'fill-plain'} />
      ))}
    </span>
  );
}
