import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { count, dollars, percent, plural, shortCount } from '../../src/core/base/format';
import { sumUsd, USUAL_PRICE } from '../../src/core/cache/cost';
import type { PromptLayer } from '../../src/core/model/exchange';
import { isNeverCalled, suffixOf, type Fill, type RankedPart, type Ranking } from '../../src/core/parts/part';
import { withControlsShown, LAYER_TITLES } from '../../src/core/view/labels';
import { Icon } from '../icon';
import { PartCard } from './part-card';
import type { MapState } from './state';
import { PART_ICONS, partName } from './words';

type Order = 'tokens' | 'share';

/** The parts after so many are folded into one row. */
const FIRST_PARTS = 18;
/** A bar shows cost, so each fill is as wide as its usual price makes it. */
const FILL_PRICES: Record<Fill, number> = {
  read: USUAL_PRICE.read,
  written: USUAL_PRICE.write,
  uncached: USUAL_PRICE.input,
  lost: USUAL_PRICE.write,
};

export function RankingPane({ state, ranking }: { state: MapState; ranking: Ranking | undefined }): VNode {
  const [layer, setLayer] = useState<PromptLayer | null>(null);
  const [order, setOrder] = useState<Order>('share');
  const selected = ranking?.parts.find(({ id }) => id === state.part);
  const parts = (ranking?.parts ?? [])
    .filter((part) => layer === null || part.layer === layer || part === selected)
    .toSorted((a, b) => b[order] - a[order]);
  const sorter = (by: Order, name: string): VNode => (
    <button
      type="button"
      class={`part-${by}`}
      aria-pressed={order === by}
      title={`Sort by ${name.toLowerCase()}`}
      onClick={() => setOrder(by)}
    >
      {name}
      {order === by && <Icon name="arrow-down" />}
    </button>
  );
  return (
    <section class="map-ranking" aria-label="What fills the prompt">
      <div class="ranking-main">
        <header>
          <h2 class="grow">What fills the prompt</h2>
          <span class="dim">{ranking ? `Input of ${plural(ranking.turns, 'turn')}` : 'Counting tokens…'}</span>
        </header>
        {ranking && (
          <>
            <Layers ranking={ranking} chosen={layer} onChoose={setLayer} />
            <div class="part-row part-head dim">
              <span class="grow">Part</span>
              {sorter('tokens', 'Tokens')}
              <span class="part-bar" />
              {sorter('share', ranking.usd === null ? 'Share' : 'Cost')}
            </div>
            <Parts parts={parts} state={state} />
          </>
        )}
      </div>
      {ranking && selected && <PartCard key={selected.id} part={selected} ranking={ranking} state={state} />}
    </section>
  );
}

interface LayersProps {
  ranking: Ranking;
  chosen: PromptLayer | null;
  onChoose: (layer: PromptLayer | null) => void;
}

function Layers({ ranking, chosen, onChoose }: LayersProps): VNode {
  const unseenHead = ranking.parts.find(({ kind, layer }) => kind === 'unseen' && layer === 'system');
  const layers = (Object.keys(LAYER_TITLES) as PromptLayer[]).filter((layer) => ranking.layers[layer].share > 0);
  return (
    <div class="ranking-layers">
      {layers.map((layer) => (
        <button
          key={layer}
          type="button"
          aria-pressed={layer === chosen}
          title={layer === chosen ? 'List all parts' : 'List only these parts'}
          onClick={() => onChoose(layer === chosen ? null : layer)}
        >
          <span class="dim cut">{layer === 'system' && unseenHead ? unseenHead.name : LAYER_TITLES[layer]}</span>
          <b class="figure">{costOf(ranking.layers[layer])}</b>
          <span class="meter">
            <span style={{ width: percent(ranking.layers[layer].share) }} />
          </span>
        </button>
      ))}
    </div>
  );
}

function Parts({ parts, state }: { parts: RankedPart[]; state: MapState }): VNode {
  const list = useRef<HTMLDivElement>(null);
  const [isUnfolded, setUnfolded] = useState(false);
  const index = parts.findIndex(({ id }) => id === state.part);
  const isWhole = isUnfolded || index >= FIRST_PARTS || parts.length <= FIRST_PARTS + 1;
  const smaller = isWhole ? [] : parts.slice(FIRST_PARTS);
  const largestShare = Math.max(...parts.map(({ share }) => share));
  useLayoutEffect(() => {
    list.current?.querySelector('[aria-selected=true]')?.scrollIntoView({ block: 'nearest' });
  }, [state.part]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter') return document.querySelector<HTMLElement>('.part-card .link')?.focus();
    const target = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: parts.length - 1 }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    state.set({ part: parts[Math.max(0, target)]?.id ?? state.part });
  };
  return (
    <div
      class="part-list"
      ref={list}
      role="listbox"
      aria-label="Parts"
      aria-activedescendant={index < 0 ? undefined : `part-${index}`}
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      {parts.slice(0, parts.length - smaller.length).map((part, place) => (
        <div
          key={part.id}
          id={`part-${place}`}
          class="part-row"
          role="option"
          aria-selected={place === index}
          aria-label={spokenPart(part)}
          onClick={() => state.set({ part: place === index ? null : part.id })}
        >
          <Icon name={PART_ICONS[part.kind]} />
          <span class="part-name grow" title={withControlsShown(partName(part))}>
            <span class="cut">{withControlsShown(part.name)}</span>
            <small class="dim">{suffixOf(part)}</small>
          </span>
          <span class="part-tokens">{shortCount(part.tokens)}</span>
          {isNeverCalled(part) ? (
            <small class="part-bar is-unused">never called</small>
          ) : (
            <CostBar part={part} largestShare={largestShare} />
          )}
          <span class="part-share">{costOf(part)}</span>
        </div>
      ))}
      {smaller.length > 0 && (
        <div class="part-row dim" role="presentation" onClick={() => setUnfolded(true)}>
          <Icon name="chevron-right" />
          <span class="grow">{count(smaller.length)} smaller parts</span>
          <span class="part-share">
            {costOf({
              usd: sumUsd(smaller.map(({ usd }) => usd)),
              share: smaller.reduce((sum, { share }) => sum + share, 0),
            })}
          </span>
        </div>
      )}
    </div>
  );
}

function CostBar({ part, largestShare }: { part: RankedPart; largestShare: number }): VNode {
  const fills = (Object.keys(FILL_PRICES) as Fill[]).filter((fill) => part.fills[fill] > 0);
  return (
    <span class="part-bar">
      <span style={{ width: `${(100 * part.share) / largestShare}%` }}>
        {fills.map((fill) => (
          <span key={fill} class={`paint-${fill}`} style={{ flexGrow: part.fills[fill] * FILL_PRICES[fill] }} />
        ))}
      </span>
    </span>
  );
}

function costOf({ usd, share }: { usd: number | null; share: number }): string {
  return usd === null ? percent(share) : dollars(usd);
}

function spokenPart(part: RankedPart): string {
  const facts = [partName(part), isNeverCalled(part) && 'never called', plural(part.tokens, 'token'), costOf(part)];
  return facts.filter(Boolean).join(', ');
}
