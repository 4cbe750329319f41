import { duration, excerpt } from '../base/format';
import { asText, type Json } from '../base/json';
import { promptSize } from '../cache/simulator';
import type { ParamChange } from '../diff/changes';
import type { Mismatch } from '../diff/mismatch';
import { render } from '../diff/render';
import { respelledIn, type Respelled } from '../diff/respelled';
import { commonPrefix } from '../diff/text';
import type { Chunk } from '../diff/token-diff';
import { cureOf } from '../findings/cures';
import { type Block, gapLabel } from '../model/block';
import type { CauseId } from '../model/evidence';
import type { PromptLayer, Source } from '../model/exchange';
import { faultId } from '../model/fault';
import { LAYERS } from '../model/prompt';
import { cacheOrder } from '../providers/engines';
import { isBilled } from '../turns/bill';
import { modelSwitch, type ModelSwitch } from '../turns/model-switch';
import { notesOn, notesOnLog } from '../turns/notes';
import type { Epoch, Turn, Verdict } from '../turns/turn';
import { blockLabel, placeOf, previewOf, toolsCalledIn } from './block-names';
import { chunksOf } from './block-text';
import { layOut, lostSpans, type BlockStatus, type PlacedBlocks, type Placed } from './blocks';
import { caveatOf, type Caveat } from './caveat';
import { isChange, LAYER_TITLES } from './labels';
import type { Pair } from './pair';
import { matcher } from './search';
import { costSentence, headline, layerSummary } from './wording';

/** All that the diff panel and `cacheblame diff` show of a pair of turns. */
export interface DiffView {
  turn: number;
  against: number | null;
  isSupposed: boolean;
  /** The messages are a client's own record. One block, with no text, stands for the tools and the system prompt. */
  isRecord: boolean;
  /** Set where the log does not hold the request as it was sent. Its text is among the notes too. */
  caveat: Caveat | null;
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
  /** Where the mismatch lies, such as "System prompt › Opening lines". */
  place: string | null;
  /** Places in the prompt, in tokens. */
  bar: {
    total: number;
    read: number;
    isBilled: boolean;
    predictedRead: number;
    written: number;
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
  /** Null for a layer that is not shown, because the log lacks it. */
  title: string | null;
  tokens: number;
  /** The tokens that the provider puts ahead of the first tool. They count among `tokens`. */
  preamble: number;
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
  /** False for a block that stands for something that the log lacks. */
  hasText: boolean;
  /** Filled in for the first few changed blocks. */
  chunks?: Chunk[];
}

const MOST_OPEN_BLOCKS = 4;
const MOST_RESPELLED = 8;
const LONGEST_PARAM = 300;

export function diffView(pair: Pair): DiffView {
  const { earlier, later, isSupposed } = pair;
  const { mismatch, call } = later;
  const layout = layOut(pair);
  const { placed } = layout;
  const calledBy = toolsCalledIn(
    placed.map(({ after, before }) => after ?? before).filter((block) => block !== undefined),
  );
  // A template's mismatch lies in the rendered text, and in no block.
  const isOfTemplate = later.faults[0]?.templateLine !== undefined;
  const first =
    mismatch && mismatch.layer !== 'params' && !isOfTemplate
      ? placed.find(({ status }) => isChange(status))
      : undefined;
  const params = layout.changes?.params.filter(isWorthShowing) ?? [];
  const firstParam = mismatch?.layer === 'params' ? params.find(({ path }) => path === mismatch.path) : undefined;
  const preamble = placed.find((one) => one.preamble > 0)?.preamble ?? 0;
  const blocks = blockViews(layout, first, calledBy);
  const changed = first && { ...first, index: placed.filter(({ layer }) => layer === first.layer).indexOf(first) };
  const tokenInRequest = first ? tokenOfMismatch(first) : tokenOfParam(firstParam, placed);
  const caveat = caveatOf(later);
  const isUnjudged = isSupposed && later.verdict === 'unknown';
  return {
    turn: later.n,
    against: earlier?.n ?? null,
    isSupposed,
    isRecord: layout.isRecord,
    caveat,
    source: call.exchange.source,
    model: later.prompt.model,
    verdict: later.verdict,
    headline: isUnjudged
      ? `This log cannot tell what turn ${later.n} would read after turn ${earlier?.n}.`
      : headline(later),
    cost: isUnjudged ? 'Only a turn that follows its previous one has a bill to show that.' : costSentence(later),
    faults: faultsOf(pair),
    notes: notesOf(pair, caveat),
    diagnosis: call.diagnosis,
    modelSwitch: isSupposed && later.lost === 0 ? null : modelSwitch(later),
    epoch: later.epoch,
    mismatch,
    place: mismatch && placeOf(mismatch, changed, calledBy),
    bar: barOf(later, layout, isOfTemplate ? later.cache.predictedRead : tokenInRequest),
    params: params.map((param) => ({
      path: param.path,
      before: describeValue(param.before),
      after: describeValue(param.after),
      isFirst: param === firstParam,
    })),
    respelled: respelledOf(pair),
    layers: cacheOrder(later.rules).map((layer) => {
      const own = blocks.filter(({ id }) => placed[id]?.layer === layer);
      return layerView(layer, own, later, layout.isRecord, layer === 'tools' ? preamble : 0);
    }),
  };
}

function blockViews(
  { placed, isRecord }: PlacedBlocks,
  first: Placed | undefined,
  calledBy: Map<string, string>,
): BlockView[] {
  const changed = isRecord && !first ? [] : placed.filter(({ status }) => isChange(status));
  const isWorthOpening = ({ status }: Placed, index: number): boolean =>
    status === 'edited' || (index === 0 && (status === 'added' || status === 'removed'));
  const open = new Set(changed.filter(isWorthOpening).slice(0, MOST_OPEN_BLOCKS));
  return placed.map((one, id): BlockView => {
    const block = (one.after ?? one.before) as Block;
    const start = Math.round(one.start + one.preamble);
    const hasText = block.content.kind !== 'gap';
    const isUnseenHead = isRecord && !hasText;
    return {
      id,
      status: one.status,
      label: isUnseenHead ? gapLabel(block) : blockLabel(block, calledBy),
      path: isRecord && (one.layer === 'messages' || isUnseenHead) ? '' : block.path,
      preview: isUnseenHead ? 'Not in the record. Its size is what the bill leaves over.' : previewOf(block.content),
      start,
      tokens: Math.round(one.end) - start,
      hasBreakpoint: one.hasBreakpoint,
      isFirst: one === first,
      hasText,
      chunks: open.has(one) ? chunksOf(one) : undefined,
    };
  });
}

function layerView(
  layer: PromptLayer,
  blocks: BlockView[],
  turn: Turn,
  isRecord: boolean,
  preamble: number,
): LayerView {
  const isLacking = turn.prompt.missing.includes(layer);
  // The simulator's stand-ins for a layer that the log lacks are no blocks to show.
  const isRecorded = isRecord && (layer === 'messages' || blocks.length > 0);
  if (isLacking && !isRecorded) {
    return { layer, title: null, tokens: 0, preamble: 0, summary: 'not in this log', blocks: [] };
  }
  const tokens = blocks.reduce((sum, block) => sum + block.tokens, preamble);
  if (isLacking && layer === 'system') {
    return { layer, title: blocks.at(-1)?.label ?? null, tokens, preamble, summary: 'not in the record', blocks };
  }
  const title = isLacking ? 'Recorded messages' : LAYER_TITLES[layer];
  const statuses = blocks.map(({ status }) => status);
  return { layer, title, tokens, preamble, summary: layerSummary(layer, statuses, turn, isLacking), blocks };
}

function barOf(turn: Turn, { placed, read, isRecord }: PlacedBlocks, mismatch: number | null): DiffView['bar'] {
  const total = isRecord ? Math.round(placed.at(-1)?.end ?? 0) : promptSize(turn.cache);
  return {
    total,
    read,
    isBilled: isBilled(turn),
    predictedRead: turn.cache.predictedRead,
    written: Math.min(turn.split.written, Math.max(0, total - read)),
    lost: turn.lost,
    lostSpans: lostSpans(placed, read, turn.lost),
    mismatch,
    breakpoints: placed.filter(({ hasBreakpoint }) => hasBreakpoint).map(({ end }) => Math.round(end)),
  };
}

function tokenOfMismatch({ before, after, start, end, preamble }: Placed): number {
  const from = start + preamble;
  if (!before || !after) return Math.round(from);
  const text = render(after.content);
  return Math.round(from + ((end - from) * commonPrefix(render(before.content), text)) / Math.max(text.length, 1));
}

/** A parameter's mismatch lies at the start of the first layer that it loses. */
function tokenOfParam(param: ParamChange | undefined, placed: Placed[]): number | null {
  if (!param?.loses) return null;
  const lostLayers = LAYERS.slice(LAYERS.indexOf(param.loses));
  const block = placed.find(({ layer }) => lostLayers.includes(layer));
  return block ? Math.round(block.start) : null;
}

function isWorthShowing({ loses, path, name }: ParamChange): boolean {
  return path !== '' && (loses !== undefined || name === 'unknown' || name === 'toolChoice');
}

function describeValue(value: Json): string {
  return value === null ? '(default)' : excerpt(asText(value), LONGEST_PARAM);
}

function respelledOf({ earlier, later }: Pair): DiffView['respelled'] {
  const isWhole = earlier && !earlier.prompt.missing.includes('messages') && !later.prompt.missing.includes('messages');
  const blocks = isWhole ? respelledIn(earlier.prompt, later.prompt) : [];
  return { blocks: blocks.slice(0, MOST_RESPELLED), count: blocks.length };
}

function notesOf(pair: Pair, caveat: Caveat | null): string[] {
  const turn = pair.later;
  const ofLog = notesOnLog(turn);
  // What a turn's bill lacks is beside the point where the bill is set aside.
  const isUnjudged = pair.isSupposed && turn.prompt.missing.length > 0;
  const others = isUnjudged ? [] : notesOn(turn).filter((note) => !ofLog.includes(note));
  return [...(pair.isSupposed ? [supposition(pair)] : []), ...(caveat ? [caveat.text] : ofLog), ...others];
}

function supposition({ logged: { earlier, later } }: Pair): string {
  const from = earlier?.call.exchange.time;
  const to = later.call.exchange.time;
  const gap = from === undefined || to === undefined ? undefined : duration(Math.abs(to - from) / 1000);
  const really = gap ? ` They were really sent ${gap} apart.` : '';
  return `This is an estimate of what would happen if turn ${later.n} came right after turn ${earlier?.n}.${really}`;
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
  const comeOrGone: number[] = [];
  const changed: number[] = [];
  const others: number[] = [];
  for (const [id, { status, before, after }] of layOut(pair).placed.entries()) {
    const had = before !== undefined && holds(before.content);
    const has = after !== undefined && holds(after.content);
    if (!had && !has) continue;
    if (had !== has && (isChange(status) || status === 'new')) comeOrGone.push(id);
    else if (isChange(status)) changed.push(id);
    else others.push(id);
  }
  return [...comeOrGone, ...changed, ...others];
}
