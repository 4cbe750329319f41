import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { count, percent, plural } from '../../src/core/base/format';
import { describeNoFindings } from '../../src/core/view/labels';
import type { FindingRow, Overview } from '../../src/core/view/overview';
import type { FindingExtras, SidebarState } from '../../src/editor/messages';
import { Link } from '../controls';
import { CodeLink } from '../finding-links';
import { send, useRemembered } from '../host';
import { Icon, IconButton, Twisty } from '../icon';
import { consume, isShortcut, shortcut } from './keys';
import { nextStepsOf, type NextSteps } from './next-steps';
import { Section, type Fold } from './section';
import { hasWaste, sumOfWaste, wasteText } from './words';

const FINDINGS_AT_ONCE = 50;
/** Every log has a few unread tokens that are no finding. They get a line once they are this share of all. */
const NOTABLE_SHARE = 0.1;

const FIRST_STEPS = {
  chooseFix: { text: 'Choose a Fix…', type: 'fix', hover: `Choose a Fix (${shortcut('.')})` },
  showAdvice: { text: 'Show What to Do', type: 'fix', hover: `Show What to Do (${shortcut('.')})` },
  verify: { text: 'Try on Your Agent…', type: 'verify', hover: 'Run the recorded conversation on the code as it is' },
  addTest: { text: 'Add Regression Test…', type: 'addTest', hover: 'Write a test that fails if this comes back' },
} as const;

interface Props {
  overview: Overview;
  state: SidebarState;
  fold: Fold;
}

export function Findings({ overview, state, fold }: Props): VNode {
  const { findings, totals, unavoidable } = overview;
  const [most, setMost] = useState(FINDINGS_AT_ONCE);
  // False where the user has folded all of them.
  const [wanted, setWanted] = useRemembered<string | false>('finding', state.key, '');
  const open = wanted === false ? undefined : (findings.find(({ id }) => id === wanted) ?? findings[0]);
  const waste = sumOfWaste(findings);
  const unread = unavoidable.reduce((sum, { tokens }) => sum + tokens, 0);
  return (
    <Section
      class="findings"
      title="Findings"
      fold={fold}
      count={count(findings.length)}
      gist={hasWaste(waste) && <span class="is-bad">{wasteText(waste)}</span>}
    >
      <div class="scroll" onKeyDown={moveAmongFindings}>
        {findings.length === 0 && <NoFindings overview={overview} />}
        {findings.slice(0, most).map((finding) => (
          <Item
            key={finding.id}
            finding={finding}
            extras={state.extras[finding.id]}
            hasFolder={state.hasFolder}
            earlier={finding === open ? causeOfFirstTurn(finding, overview) : undefined}
            fold={{ isOpen: finding === open, setOpen: (isOpen) => setWanted(isOpen && finding.id) }}
          />
        ))}
        {findings.length > most && (
          <p class="empty">
            <Link onClick={() => setMost(most + FINDINGS_AT_ONCE)}>Show {count(findings.length - most)} more</Link>
          </p>
        )}
        {unread > (totals.read > 0 ? totals.prompt * NOTABLE_SHARE : 0) && (
          <details class="small dim" open={findings.length === 0 && totals.read === 0}>
            <summary>Other tokens that were not read</summary>
            {unavoidable.map(({ message }) => (
              <p key={message}>{message}</p>
            ))}
          </details>
        )}
      </div>
    </Section>
  );
}

function causeOfFirstTurn({ turns: [first] }: FindingRow, { turns }: Overview): string | undefined {
  return turns.find(({ n }) => n === first)?.title;
}

function moveAmongFindings(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const items = [...event.currentTarget.querySelectorAll('.finding')];
  const at = items.findIndex((item) => item.contains(event.target as Node));
  const places: Record<string, number> = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: items.length - 1 };
  const place = places[event.key];
  if (place === undefined || event.altKey) return;
  event.preventDefault();
  items[place]?.querySelector('button')?.focus();
}

function NoFindings({ overview: { totals, unavoidable, skipped, turns } }: { overview: Overview }): VNode {
  const isWhole = !skipped.some(({ isHole }) => isHole) && turns.every(({ verdict }) => verdict !== 'unknown');
  const isClean = isWhole && totals.read > 0;
  return (
    <p class="empty dim">
      <Icon name={isClean ? 'pass' : 'question'} class={isClean ? 'is-good' : ''} />
      {isWhole ? describeNoFindings(totals, unavoidable) : 'None in the turns that could be judged.'}
    </p>
  );
}

interface ItemProps {
  finding: FindingRow;
  extras: FindingExtras | undefined;
  hasFolder: boolean;
  /** The cause that bears the cost of its first turn. */
  earlier: string | undefined;
  fold: Fold;
}

function Item({ finding, extras, hasFolder, earlier, fold: { isOpen, setOpen } }: ItemProps): VNode {
  const { id, title, message, turns, worstTurn, client } = finding;
  const steps = nextStepsOf(finding, extras);
  const { isFixed, canTry, canBrief } = steps;
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'ArrowRight') setOpen(true);
    else if (isShortcut(event, '.') && !isFixed) send({ type: 'fix', finding: id });
    else if (event.key === 'ArrowLeft' && isOpen) {
      (event.currentTarget as HTMLElement).querySelector('button')?.focus();
      setOpen(false);
    } else return;
    consume(event);
  };
  // The editor builds the context menu from these, by `webview/context` in the manifest.
  const menu = { webviewSection: 'finding', preventDefaultContextMenuItems: true, finding: id, canTry, canBrief };
  const showsLine = (!client || Boolean(finding.templateLine)) && (!isFixed || extras?.result !== undefined);
  return (
    <div class="finding" data-vscode-context={JSON.stringify(menu)} onKeyDown={onKeyDown}>
      <button
        type="button"
        class="row"
        title={`${title}\n${message}`}
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        <Twisty isOpen={isOpen} />
        <Icon name={isFixed ? 'pass' : 'warning'} class={`kind ${isFixed ? 'is-good' : 'is-uncached'}`} />
        <span class="cut grow">{title}</span>
        {hasWaste(finding) && <span class={isFixed ? 'figure dim' : 'figure is-bad'}>{wasteText(finding)}</span>}
      </button>
      {isOpen && (
        <div class="body">
          <p class="dim">
            {plural(turns.length, 'turn')}
            {client && ` in ${client}`}
            {showsLine && (extras?.place !== undefined || extras?.result) && (
              <>
                {' · '}
                <CodeLink finding={id} extras={extras} />
              </>
            )}
            {showsLine && !hasFolder && !extras?.place && (
              <>
                {' · '}
                <Link label="Cacheblame looks for the line of code there" onClick={() => send({ type: 'openFolder' })}>
                  Open Your Agent’s Folder…
                </Link>
              </>
            )}
          </p>
          <Outlook finding={finding} extras={extras} earlier={earlier} isFixed={isFixed} />
          <Actions finding={id} worstTurn={worstTurn} steps={steps} />
        </div>
      )}
    </div>
  );
}

/** What a fix has brought, or would. */
function Outlook({
  finding,
  extras,
  earlier,
  isFixed,
}: Pick<ItemProps, 'finding' | 'extras' | 'earlier'> & { isFixed: boolean }): VNode | null {
  const result = extras?.result;
  if (isFixed && finding.fixed && !extras?.isOpen) {
    return (
      <p class="small">
        Fixed: {percent(finding.fixed.hitRateBefore)} → {percent(finding.fixed.hitRateAfter)} cached
      </p>
    );
  }
  if (result?.state === 'proven') {
    return (
      <p class="small">
        Fixed in a trial: {percent(result.hitRateBefore)} → {percent(result.hitRateAfter)} cached
        {result.losesText && ', but the model loses text'}
      </p>
    );
  }
  if (result?.state === 'failed') return <p class="small is-bad">The code as it is has failed its trial.</p>;
  if (finding.hidden)
    return <p class="small dim">Will miss once {earlier ? `“${earlier}”` : 'the other finding'} is fixed.</p>;
  if (!hasWaste(finding)) return <p class="small dim">It has cost nothing yet.</p>;
  if (!extras?.saving) return null;
  return (
    <p class="saving small dim" title={`Fixing this ${extras.saving}`}>
      Fixing this {extras.saving}
    </p>
  );
}

function Actions({ finding, worstTurn, steps }: { finding: string; worstTurn: number; steps: NextSteps }): VNode {
  const first = steps.first && FIRST_STEPS[steps.first];
  return (
    <p class="actions">
      {first && (
        <button
          type="button"
          class="primary cut"
          title={first.hover}
          onClick={() => send({ type: first.type, finding })}
        >
          {first.text}
        </button>
      )}
      <IconButton
        icon="diff"
        label={`Show the Diff of Turn ${worstTurn}`}
        onClick={() => send({ type: 'showTurn', turn: worstTurn })}
      />
      {(steps.canTry || steps.canBrief) && (
        <IconButton icon="ellipsis" label="More Actions…" onClick={({ currentTarget }) => openMenuAt(currentTarget)} />
      )}
    </p>
  );
}

function openMenuAt(button: HTMLElement): void {
  const { left, bottom } = button.getBoundingClientRect();
  button.dispatchEvent(new MouseEvent('contextmenu', { bubbles: true, clientX: left, clientY: bottom }));
}
