import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { count, dollars, percent, plural } from '../../src/core/base/format';
import { sumUsd } from '../../src/core/cache/cost';
import { isNeverCalled, type PartKind, type RankedPart, type Ranking } from '../../src/core/parts/part';
import { withControlsShown } from '../../src/core/view/labels';
import { Icon, IconButton } from '../icon';
import { CaveatNote } from './caveat';
import { TextLink } from './controls';
import { useLayouts } from './layouts';
import { useAnswer, useShared } from './shared';
import type { MapState } from './state';
import { PART_ICONS } from './words';

const KINDS: Partial<Record<PartKind, string>> = {
  tool: 'tool definition',
  section: 'system prompt section',
  result: 'tool results',
  unseen: 'estimated',
};

/** What the selected part cost, and the ways to its text and its code. */
export function PartCard({ part, ranking, state }: { part: RankedPart; ranking: Ranking; state: MapState }): VNode {
  const { host } = useShared();
  const { editor } = host;
  const { selected } = state;
  const [place, setPlace] = useState<string | null>(null);
  useEffect(() => void editor?.locatePart(part).then(setPlace), []);
  const layout = useLayouts(selected ? [selected] : [])(selected);
  const detail = useAnswer('detail', part.kind === 'unseen' ? [{ turn: part.lastTurn }] : null);

  const showText = (): void => {
    if (!layout?.pieces.some((piece) => piece.part.id === part.id)) state.select(part.lastTurn);
    state.set({ tab: 'prompt', hasDetail: true });
  };
  const hasText = host.hasText && part.kind !== 'preamble' && part.kind !== 'unseen';
  return (
    <div class="part-card" role="region" aria-label="Selected part">
      <header>
        <Icon name={PART_ICONS[part.kind]} />
        <h3 class="cut">{withControlsShown(part.name)}</h3>
        <span class="dim cut grow">{KINDS[part.kind]}</span>
        <IconButton icon="close" label="Deselect the Part (Escape)" onClick={() => state.set({ part: null })} />
      </header>
      <p>
        {costSentence(part)} {remarkOn(part, ranking)}
      </p>
      <CaveatNote caveat={detail?.caveat} />
      <p class="links">
        {hasText && <TextLink onClick={showText}>Show text</TextLink>}
        {editor && place && <TextLink onClick={() => editor.showPartCode(part)}>{place}</TextLink>}
        {editor && isNeverCalled(part) && (
          <TextLink onClick={() => editor.whatIf()}>What if these load on demand?</TextLink>
        )}
      </p>
    </div>
  );
}

function costSentence({ layer, tokens, turns, turnsRead, usd, share }: RankedPart): string {
  const size = `${plural(tokens, 'token')}${layer === 'messages' ? ' at the end' : ''}`;
  const read = turnsRead > 0 ? `read from the cache on ${count(turnsRead)}` : 'never read from the cache';
  const cost = usd === null ? `It makes up ${percent(share)}` : `It cost ${dollars(usd)}, ${percent(share)}`;
  return `${size}, sent on ${plural(turns, 'turn')} and ${read}. ${cost} of the input.`;
}

function remarkOn(part: RankedPart, { parts }: Ranking): string {
  if (part.kind === 'preamble') return 'The provider adds this text itself.';
  if (part.kind === 'unseen') return 'This log does not record the text.';
  if (isNeverCalled(part)) {
    const unused = parts.filter(isNeverCalled);
    const usd = sumUsd(unused.map((tool) => tool.usd));
    if (unused.length === 1) return 'It was never called.';
    const together = usd === null ? '' : `; together they cost ${dollars(usd)}`;
    return `It is one of ${count(unused.length)} tools that were never called${together}.`;
  }
  if (part.layer === 'messages') return '';
  if (part.hasChanged) return 'Its text changed between turns.';
  if (part.fills.lost > 0) return 'Its text never changed, but it was paid for again with the rest.';
  return part.calls ? `It was called ${plural(part.calls, 'time')}.` : '';
}
