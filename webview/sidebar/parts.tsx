import type { VNode } from 'preact';
import { useEffect, useMemo } from 'preact/hooks';
import { count, dollars, percent, plural, shortCount } from '../../src/core/base/format';
import { isNeverCalled, suffixOf, type RankedPart } from '../../src/core/parts/part';
import type { TopParts } from '../../src/api/editor/protocol';
import { send } from '../host';
import { PART_ICONS, partName } from '../map/words';
import { Icon } from '../icon';
import { Section, type Fold } from './section';
import { Tree } from './tree';
import { dotted } from './words';

const ROW_HEIGHT = 22;

interface Props {
  /** Null until they are worked out. */
  top: TopParts | null;
  fold: Fold;
  /** A filter has narrowed the other sections, but not this one. */
  isWholeLog: boolean;
}

export function Parts({ top, fold, isWholeLog }: Props): VNode {
  const rows = useMemo(() => {
    const parts = (top?.parts ?? []).map((part) => ({ key: `part ${part.id}`, height: ROW_HEIGHT, part }));
    return [...parts, { key: 'all', height: ROW_HEIGHT, part: undefined }];
  }, [top]);
  // A ranking counts the tokens of every message, so it is made only while it is shown.
  useEffect(() => send({ type: 'watchParts', isWatching: fold.isOpen }), [fold.isOpen]);
  return (
    <Section class="parts" title="What fills the prompt" fold={fold} count={top ? count(top.count) : undefined}>
      {isWholeLog && <p class="empty small dim">In all conversations</p>}
      {top ? (
        <Tree
          label="What fills the prompt"
          rows={rows}
          selected={undefined}
          attributesOf={({ part }) => ({ class: 'part', title: part ? describe(part) : 'Open the Cache Map' })}
          onEnter={({ part }) => send({ type: 'showMap', part: part?.id })}
        >
          {({ part }) => (part ? <Cells part={part} /> : <span class="link cut">Show all in the cache map</span>)}
        </Tree>
      ) : (
        <p class="empty dim">Counting tokens…</p>
      )}
    </Section>
  );
}

function Cells({ part }: { part: RankedPart }): VNode {
  return (
    <>
      <Icon name={PART_ICONS[part.kind]} class="dim" />
      <span class="cut grow">
        {part.name} <span class="small dim">{isNeverCalled(part) ? 'never called' : suffixOf(part)}</span>
      </span>
      <span class="wide small dim figure">{shortCount(part.tokens)} tokens</span>
      <span class="cost figure">{part.usd ? dollars(part.usd) : percent(part.share)}</span>
    </>
  );
}

function describe(part: RankedPart): string {
  const { tokens, turns, turnsRead, usd, share } = part;
  return [
    dotted(partName(part), isNeverCalled(part) && 'never called'),
    `${count(tokens)} tokens, sent on ${plural(turns, 'turn')} and read from the cache on ${count(turnsRead)}`,
    dotted(Boolean(usd) && `Cost ${dollars(usd)}`, `${percent(share)} of the input cost`),
  ].join('\n');
}
