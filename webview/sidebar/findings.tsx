import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { dollars, percent, plural, shortCount } from '../../src/core/base/format';
import { describeNoFindings } from '../../src/core/view/labels';
import type { Overview } from '../../src/core/view/overview';
import type { FindingExtras } from '../../src/editor/messages';
import { Button, Link } from '../controls';
import { CodeLink, FixLink, isFixApplied } from '../finding-links';
import { send } from '../host';

type Finding = Overview['findings'][number];

const FIRST_FEW = 4;

interface Props {
  overview: Overview;
  extras: Record<string, FindingExtras>;
  /** Every turn was read, and has a verdict. */
  isWhole: boolean;
}

export function Findings({ overview, extras, isWhole }: Props): VNode {
  const { findings, totals, unavoidable } = overview;
  const isClean = isWhole && totals.read > 0;
  const [most, setMost] = useState(FIRST_FEW);
  return (
    <section class="findings" aria-label="Findings">
      <h2 class="caps">Findings</h2>
      <div class="scroll">
        {findings.length === 0 && (
          <p class="finding dim">
            <span class={isClean ? 'is-good' : ''}>{isClean ? '✓' : '?'}</span>{' '}
            {isWhole ? describeNoFindings(totals, unavoidable) : 'None in the turns that could be judged.'}
          </p>
        )}
        {findings.slice(0, most).map((finding) => (
          <Item key={finding.id} finding={finding} extras={extras[finding.id]} />
        ))}
        {findings.length > most && (
          <p class="finding">
            <span />
            <Link onClick={() => setMost(most + 50)}>{findings.length - most} more</Link>
          </p>
        )}
        {unavoidable.length > 0 && (
          <details class="unavoidable facts dim" open={findings.length === 0 && totals.read === 0}>
            <summary>Also not read from the cache</summary>
            {unavoidable.map(({ message }) => (
              <p key={message}>{message}</p>
            ))}
          </details>
        )}
      </div>
    </section>
  );
}

function Item({ finding, extras }: { finding: Finding; extras: FindingExtras | undefined }): VNode {
  const { id, title, message, turns, worstTurn, wastedUsd, hidden, client, cure } = finding;
  const tokens = finding.lost + finding.unreadWrite;
  const fixed = extras?.isOpen ? null : finding.fixed;
  const result = extras?.result;
  const isMended = Boolean(fixed) || result?.state === 'proven';
  const isEdited = Boolean(extras?.isEdited) || isFixApplied(extras);
  const hasCode = client ? Boolean(extras?.place) : extras?.place !== undefined;
  const isFree = hidden || tokens === 0;
  const cost = isFree ? 'not yet' : wastedUsd === null ? `${shortCount(tokens)} tokens` : dollars(wastedUsd);
  return (
    <div class="finding">
      <span class={isMended ? 'is-good' : isFree ? 'dim' : 'is-bad'}>{isMended ? '✓' : isFree ? '△' : '▲'}</span>
      <div>
        <p class="line" title={message}>
          <b class="grow">{title}</b>
          <span
            class="figure"
            title={hidden ? 'Another fault comes first. This one will cost once that is mended.' : undefined}
          >
            {cost}
          </span>
        </p>
        <p class="line links dim">
          <span class="cut">
            {hidden ? 'behind another' : plural(turns.length, 'turn')}
            {!fixed && hasCode && (
              <>
                {' '}
                · <CodeLink finding={id} extras={extras} />
              </>
            )}
          </span>
          <span class="line">
            <Link
              label={`Turn ${worstTurn}, where it cost the most`}
              onClick={() => send({ type: 'showTurn', turn: worstTurn })}
            >
              Diff
            </Link>
            {!fixed && !isEdited && <FixLink finding={id} extras={extras} />}
          </span>
        </p>
        {fixed ? (
          <p class="facts">
            Fixed: hit rate {percent(fixed.hitRateBefore)} → {percent(fixed.hitRateAfter)}
          </p>
        ) : result?.state === 'proven' ? (
          <p class="facts">
            Fixed in a trial: {percent(result.hitRateBefore)} → {percent(result.hitRateAfter)} cached
            {result.losesText && ', but the model loses text'}
          </p>
        ) : result?.state === 'failed' ? (
          <p class="facts is-bad">The code as it is has failed its trial.</p>
        ) : client ? (
          <p class="cure facts dim">{cure}</p>
        ) : (
          extras?.saving && <p class="cure facts dim">Fixing this {extras.saving}</p>
        )}
        {!isMended && !client && <NextSteps finding={id} isEdited={isEdited} />}
        {isMended && !client && (
          <p class="proof line facts">
            <Link onClick={() => send({ type: 'addTest', finding: id })}>Add Regression Test…</Link>
          </p>
        )}
        {!fixed && client && (
          <p class="proof line facts">
            <BriefLink finding={id} />
          </p>
        )}
      </div>
    </div>
  );
}

/** Once the line is edited, the next step is to see whether that worked. */
function NextSteps({ finding, isEdited }: { finding: string; isEdited: boolean }): VNode {
  const label = 'Run the recorded conversation again, on the code as it is now';
  const verify = (): void => send({ type: 'verify', finding });
  return (
    <p class="proof line facts">
      {isEdited ? (
        <Button appearance="primary" label={label} onClick={verify}>
          Try on Your Agent…
        </Button>
      ) : (
        <Link label={label} onClick={verify}>
          Try on Your Agent…
        </Link>
      )}
      <BriefLink finding={finding} />
    </p>
  );
}

function BriefLink({ finding }: { finding: string }): VNode {
  return <Link onClick={() => send({ type: 'brief', finding })}>Fix with a coding agent</Link>;
}
