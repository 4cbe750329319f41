import stableStringify from 'fast-json-stable-stringify';
import { isBillingBlock } from '../apis/anthropic';
import type { Json } from '../base/json';
import type { PromptLayer } from '../model/exchange';
import { LAYERS, type Layers, type Param, type ParamName, type Prompt } from '../model/prompt';
import { modelKey } from '../providers';
import type { Rules } from '../providers/provider';
import { align, fillGaps, lacksStart, type Row } from './align';
import { leaves, type Leaf } from './leaves';
import { render } from './render';
import { textEdits, type TextEdit } from './text-edits';

export interface ParamChange {
  name: ParamName | 'model';
  path: string;
  before: Json;
  after: Json;
  /** The first layer that the change loses. Undefined where no rule says that it loses any. */
  loses?: PromptLayer;
}

/** A change of text, and the place where it lies. */
export interface PromptEdit extends TextEdit {
  row: Row;
  leaf: Leaf;
}

/** Everything that differs between a request and an earlier one, in cache order. */
export interface Changes {
  /** The earlier prompt as it was compared: less what either log lacks, and with its gaps filled. */
  before: Layers;
  params: ParamChange[];
  rows: Row[];
  edits: PromptEdit[];
}

/** Which blocks and parameters differ, without reading the blocks. */
export type Outline = Omit<Changes, 'edits'>;

interface Side {
  prompt: Prompt;
  params: Param[];
  rules: Rules;
}

/** Rows past this many in one layer are counted but not read, which bounds the work on a rewritten history. */
const MOST_ROWS = 24;

export function changesBetween(earlier: Side, later: Side, retoldBlocks: number): Changes {
  const { before, params, rows } = outlineBetween(earlier, later, retoldBlocks);
  if (!rows.length) return { before, params, rows, edits: [] };
  const read = LAYERS.flatMap((layer) => rows.filter((row) => row.layer === layer).slice(0, MOST_ROWS));
  const isMoved = movedIn(rows);
  const edits = read.flatMap((row) =>
    editsOf(row).map((edit): PromptEdit => {
      if (isLoneBlank(row, rows)) return { ...edit, nature: 'blank' };
      if (isMoved(row)) return { ...edit, nature: 'moved' };
      if (row.before && row.after && isBillingBlock(row.after)) return { ...edit, nature: 'billing-block' };
      return isCallId(edit) ? { ...edit, nature: 'call-id' } : edit;
    }),
  );
  return { before, params, rows, edits };
}

/** A block of white space that were added or removed by itself, and not with the messages around it. */
function isLoneBlank(row: Row, rows: Row[]): boolean {
  const isBlank = ({ before, after }: Row): boolean => {
    const content = (before ?? after)?.content;
    return !(before && after) && content?.kind === 'text' && content.text.trim() === '';
  };
  const isBeside = (other: Row): boolean =>
    other.layer === row.layer &&
    (row.before ? !other.after && other.to === row.to : !other.before && other.from === row.from);
  return row.layer === 'messages' && isBlank(row) && rows.filter(isBeside).every(isBlank);
}

/** Tells the rows whose message blocks both prompts have, though in other places. */
function movedIn(rows: Row[]): (row: Row) => boolean {
  const inHistory = rows.filter(({ layer }) => layer === 'messages');
  const gone = new Set(inHistory.map(({ before }) => before?.content));
  const come = new Set(inHistory.map(({ after }) => after?.content));
  return ({ layer, before, after }) =>
    layer === 'messages' &&
    (before ?? after)?.content.kind !== 'tool' &&
    (!before || come.has(before.content)) &&
    (!after || gone.has(after.content));
}

function isCallId({ row: { before, after }, leaf }: PromptEdit): boolean {
  const id = before?.content.callId;
  return id !== undefined && leaf.before === id && leaf.after === after?.content.callId && leaf.after !== undefined;
}

export function outlineBetween(earlier: Side, later: Side, retoldBlocks: number): Outline {
  const { prompt } = later;
  const isMissing = (layer: PromptLayer): boolean =>
    earlier.prompt.missing.includes(layer) || prompt.missing.includes(layer);
  const isBlind = lacksStart(earlier.prompt.messages, prompt.messages);
  const before = {
    tools: (isBlind || isMissing('tools') ? prompt : earlier.prompt).tools,
    system: (isBlind || isMissing('system') ? prompt : earlier.prompt).system,
    messages: fillGaps(
      isMissing('messages') ? prompt.messages.take(retoldBlocks) : earlier.prompt.messages,
      prompt.messages,
    ),
  };
  // Where an entry can end at any token, text at the very end of the earlier prompt is only appended.
  const isAppended = (row: Row): boolean =>
    later.rules.entries === 'anywhere' && row.before === before.messages.last && isExtension(row);
  const rows = align(before, prompt, retoldBlocks).filter((row) => !isAppended(row));
  return { before, params: paramChanges(earlier, later), rows };
}

function isExtension({ before, after }: Row): boolean {
  const text = before?.content.text ?? '';
  const grown = after?.content.text ?? '';
  return text !== '' && grown.length > text.length && grown.startsWith(text);
}

function editsOf(row: Row): PromptEdit[] {
  const { before, after } = row;
  if (before && after)
    return leaves(before, after).flatMap((leaf) =>
      textEdits(leaf).map(({ nature, valueKind, change }) => ({ nature, valueKind, change, row, leaf })),
    );
  const [old, fresh] = [before, after].map((block) => block && (block.content.text || render(block.content)));
  const leaf = { path: (before ?? after)?.path ?? '', before: old, after: fresh };
  return [{ nature: 'other', change: { left: '', before: old ?? '', after: fresh ?? '', right: '' }, row, leaf }];
}

function paramChanges(earlier: Side, later: Side): ParamChange[] {
  const from = earlier.prompt.model;
  const to = later.prompt.model;
  const changes: ParamChange[] = [];
  if (from !== null && to !== null && modelKey(from) !== modelKey(to)) {
    changes.push({ name: 'model', path: 'model', before: from, after: to, loses: 'tools' });
  }
  if (earlier.params === later.params) return changes;
  const byPlace = (params: Param[]): Map<string, Param> =>
    new Map(params.map((one) => [`${one.name} ${one.path}`, one]));
  const old = byPlace(earlier.params);
  const fresh = byPlace(later.params);
  for (const [place, { name, path }] of new Map([...old, ...fresh])) {
    const before = old.get(place)?.value ?? null;
    const after = fresh.get(place)?.value ?? null;
    if (before === after || stableStringify(before) === stableStringify(after)) continue;
    changes.push({ name, path, before, after, loses: later.rules.invalidates[name] });
  }
  return changes;
}
