import { excerpt } from '../base/format';
import { asText } from '../base/json';
import { promptSize } from '../cache/simulator';
import { outlineBetween, type Outline } from '../diff/changes';
import type { Mismatch } from '../diff/mismatch';
import { render } from '../diff/render';
import { respelledIn, type Respelled } from '../diff/respelled';
import { commonPrefix } from '../diff/text';
import type { Chunk } from '../diff/token-diff';
import { cureOf } from '../findings/cures';
import type { CauseId } from '../model/evidence';
import type { PromptLayer, Source } from '../model/exchange';
import { faultId } from '../model/fault';
import { History } from '../model/history';
import { LAYERS } from '../model/prompt';
import { isBilled } from '../turns/bill';
import { modelSwitch, type ModelSwitch } from '../turns/model-switch';
import { notesOn } from '../turns/notes';
import type { Epoch, Turn, Verdict } from '../turns/turn';
import { chunksOf, labelOf, lostSpans, placeBlocks, previewOf, type BlockStatus, type Placed } from './blocks';
import { isChange } from './labels';
import type { Pair } from './pair';
import { matcher } from './search';
import { costSentence, headline, layerSummary } from './wording';

/** All that the diff panel and `cacheblame diff` show of a pair of turns. */
export interface DiffView {
  turn: number;
  against: number | null;
  isSupposed: boolean;
  source: Source;
  model: string | null;
  verdict: Verdict;
  headline: string;
  cost: string;
  faults: { finding: string; cause: CauseId; message: string; cure: string; client: string | null }[];
  notes: string[];
  diagnosis: string | null;
  modelSwitch: ModelSwitch | null;
  epoch: Epoch;
  mismatch: Mismatch | null;
  /** Places in the prompt, in tokens. */
  bar: {
    total: number;
    read: number;
    isBilled: boolean;
    predictedRead: number;
    lost: number;
    /** Where the lost tokens lie. Added blocks are left out. */
    lostSpans: [start: number, end: number][];
    mismatch: number | null;
    breakpoints: number[];
  };
  params: { path: string; before: string; after: string; isFirst: boolean }[];
  /** The differences that the comparison leaves out, since a provider should ignore them: the first few, and how many. */
  respelled: { blocks: Respelled[]; count: number };
  layers: LayerView[];
}

export interface LayerView {
  layer: PromptLayer;
  tokens: number;
  summary: string;
  blocks: BlockView[];
}

export interface BlockView {
  /** Asks `blockChunks` for the text. */
  id: number;
  status: BlockStatus;
  label: string;
  path: string;
  preview: string;
  start: number;
  tokens: number;
  hasBreakpoint: boolean;
  isFirst: boolean;
  /** Filled in for the first few changed blocks. */
  chunks?: Chunk[];
}

const OPEN_BLOCKS = 4;
const MOST_RESPELLED = 8;

export function diffView(pair: Pair): DiffView {
  const { earlier, later, isSupposed } = pair;
  const { cache, mismatch, call } = later;
  const { changes, placed, read } = layOut(pair);
  const changed = placed.filter(({ status }) => isChange(status));
  const first = mismatch && mismatch.layer !== 'params' ? changed[0] : undefined;
  const open = new Set(
    changed
      .filter(({ status }, i) => status === 'edited' || (i === 0 && status !== 'left' && status !== 'arrived'))
      .slice(0, OPEN_BLOCKS),
  );
  const blocks = placed.map((one, id): BlockView => {
    const block = one.after ?? one.before;
    return {
      id,
      status: one.status,
      label: block ? labelOf(block) : '',
      path: block?.path ?? '',
      preview: block ? previewOf(block) : '',
      start: Math.round(one.start),
      tokens: Math.round(one.end) - Math.round(one.start),
      hasBreakpoint: one.hasBreakpoint,
      isFirst: one === first,
      chunks: open.has(one) ? chunksOf(one) : undefined,
    };
  });
  const params =
    changes?.params.filter(({ loses, path, name }) => path && (loses || name === 'unknown' || name === 'toolChoice')) ??
    [];
  const isWhole = earlier && !earlier.prompt.missing.includes('messages') && !later.prompt.missing.includes('messages');
  const respelled = isWhole ? respelledIn(earlier.prompt, later.prompt) : [];
  const firstParam = mismatch?.layer === 'params' ? params.find(({ path }) => path === mismatch.path) : undefined;
  const lostLayer =
    firstParam?.loses && placed.find(({ layer }) => LAYERS.indexOf(layer) >= LAYERS.indexOf(firstParam.loses ?? layer));
  const shown = (value: (typeof params)[number]['before']): string =>
    value === null ? '(default)' : excerpt(asText(value), 300);
  return {
    turn: later.n,
    against: earlier?.n ?? null,
    isSupposed,
    source: call.exchange.source,
    model: later.prompt.model,
    verdict: later.verdict,
    headline: headline(later),
    cost: costSentence(later),
    faults: faultsOf(pair),
    notes: notesOn(later),
    diagnosis: call.diagnosis,
    modelSwitch: modelSwitch(later),
    epoch: later.epoch,
    mismatch,
    bar: {
      total: promptSize(cache),
      read,
      isBilled: isBilled(later),
      predictedRead: cache.predictedRead,
      lost: later.lost,
      lostSpans: lostSpans(placed, read, later.lost),
      mismatch: first ? tokenOfMismatch(first) : lostLayer ? Math.round(lostLayer.start) : null,
      breakpoints: placed.filter(({ hasBreakpoint }) => hasBreakpoint).map(({ end }) => Math.round(end)),
    },
    params: params.map((one) => ({
      path: one.path,
      before: shown(one.before),
      after: shown(one.after),
      isFirst: one === firstParam,
    })),
    respelled: { blocks: respelled.slice(0, MOST_RESPELLED), count: respelled.length },
    layers: LAYERS.map((layer) => {
      // The simulator's stand-ins for a layer that the log lacks are no blocks to show.
      const own = later.prompt.missing.includes(layer) ? [] : blocks.filter(({ id }) => placed[id]?.layer === layer);
      const tokens = own.reduce((sum, block) => sum + block.tokens, 0);
      return { layer, tokens, summary: layerSummary(layer, own, later), blocks: own };
    }),
  };
}

/** One entry for each finding, though several of a turn's faults may belong to it. */
function faultsOf({ later, findings }: Pair): DiffView['faults'] {
  const views = new Map<string, DiffView['faults'][number]>();
  for (const fault of later.faults) {
    const finding = findings.find(({ faults }) => faults.includes(faultId(fault)));
    const { id = faultId(fault), cure = cureOf(fault, later), client = null } = finding ?? {};
    if (!views.has(id)) views.set(id, { finding: id, cause: fault.cause, message: fault.message, cure, client });
  }
  return [...views.values()];
}

export function blockChunks(pair: Pair, ids: number[]): Record<number, Chunk[]> {
  const { placed } = layOut(pair);
  return Object.fromEntries(ids.map((id) => [id, placed[id] ? chunksOf(placed[id]) : []]));
}

/** The blocks that hold a text on either side. Those in which it comes or goes are first, and then the other changes. */
export function blocksWith(pair: Pair, text: string): number[] {
  const holds = matcher(text);
  const found = layOut(pair).placed.flatMap(({ status, before, after }, id) => {
    const [had, has] = [before, after].map((block) => block !== undefined && holds(block.content));
    const isNews = (isChange(status) || status === 'new') && had !== has;
    return had || has ? { id, rank: isNews ? 0 : isChange(status) ? 1 : 2 } : [];
  });
  return found.sort((a, b) => a.rank - b.rank).map(({ id }) => id);
}

function layOut({ earlier, later }: Pair): { changes: Outline | undefined; placed: Placed[]; read: number } {
  const read = later.call.firstPass?.read ?? later.cache.predictedRead;
  const changes = earlier ? outlineBetween(comparable(earlier, later), later, later.retoldBlocks) : undefined;
  return { changes, placed: placeBlocks(later, changes, read), read };
}

/** Separate conversations share at most their tools and system prompt. */
function comparable(earlier: Turn, later: Turn): Turn {
  return later.parent ? earlier : { ...earlier, prompt: { ...earlier.prompt, messages: History.EMPTY } };
}

function tokenOfMismatch({ before, after, start, end }: Placed): number {
  if (!before || !after) return Math.round(start);
  const text = render(after.content);
  return Math.round(start + ((end - start) * commonPrefix(render(before.content), text)) / Math.max(text.length, 1));
}
