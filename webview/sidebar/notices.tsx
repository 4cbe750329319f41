// What the sidebar says besides its lists: that it waits, that records were skipped, that a conversation is nearly full.
import type { VNode } from 'preact';
import { count, shortCount } from '../../src/core/base/format';
import type { CompactionWarning } from '../../src/core/findings/compaction-warnings';
import type { Overview } from '../../src/core/view/overview';
import type { SidebarState } from '../../src/editor/messages';
import { Link, Spinner } from '../controls';
import { send, useRemembered } from '../host';
import { Icon, IconButton } from '../icon';
import { focusFirstList, Section, useFold } from './section';

export function NoTurns({ state: { isLoading, isDeleted, waiting, title } }: { state: SidebarState }): VNode {
  if (waiting) return <Waiting waiting={waiting} />;
  if (isLoading) {
    return (
      <p class="waiting">
        <Spinner /> Reading {title}…
      </p>
    );
  }
  if (isDeleted) return <p class="waiting">{title} was deleted or moved. If it comes back, it will appear here.</p>;
  return <p class="waiting">No requests in {title} yet. New ones will appear here.</p>;
}

/** Nothing is wrong until the user has run the agent, so the causes stay folded. */
function Waiting({ waiting: { hasRun, status, causes } }: { waiting: NonNullable<SidebarState['waiting']> }): VNode {
  return (
    <div class="help scroll">
      <p class="waiting">
        <Spinner /> Waiting for a request. Run your agent in the capture terminal, or debug it.
      </p>
      {hasRun && (
        <p class="dim" role="status">
          {status}
        </p>
      )}
      <details class="dim">
        <summary>Ran it, and nothing appears?</summary>
        <p>The cause is usually one of these:</p>
        <ul>
          {causes.map((cause) => (
            <li key={cause}>{cause}</li>
          ))}
        </ul>
        <Link onClick={() => send({ type: 'useProxy' })}>Open a Proxy Terminal</Link>
      </details>
    </div>
  );
}

export function NearlyFull({ warning, log }: { warning: CompactionWarning; log: string }): VNode | null {
  const [dismissed, setDismissed] = useRemembered<number[]>('dismissed warnings', log, []);
  const { turn, fullestTurn, tokens, contextWindow, message } = warning;
  if (dismissed.includes(turn)) return null;
  const dismiss = (): void => {
    focusFirstList();
    setDismissed([...dismissed, turn]);
  };
  return (
    <div class="notice small" role="status" title={message}>
      <Icon name="warning" class="is-uncached" />
      <p class="grow">
        Turn {fullestTurn} fills {shortCount(tokens)} of {shortCount(contextWindow)} tokens. Compact now, while the
        summary can still read the cache.
      </p>
      <IconButton icon="close" label="Dismiss" onClick={dismiss} />
    </div>
  );
}

export function Skipped({
  overview: { skipped, skippedCount },
  log,
}: {
  overview: Overview;
  log: string;
}): VNode | null {
  const hasHoles = skipped.some(({ isHole }) => isHole);
  const fold = useFold('skipped', hasHoles, log);
  if (!skippedCount) return null;
  return (
    <Section
      class="skipped"
      title={hasHoles ? 'Missing turns' : 'Skipped lines'}
      fold={fold}
      count={count(skippedCount)}
    >
      <div class="scroll small">
        {skipped.map(({ file, line, reason }, index) => (
          <p key={index}>
            <Link label={file} onClick={() => send({ type: 'showSkipped', index })}>
              {file.split(/[\\/]/).at(-1)}:{line}
            </Link>{' '}
            <span class="dim">{reason}</span>
          </p>
        ))}
      </div>
    </Section>
  );
}
