// What a block and a place in a prompt are called, in the user's own words where the prompt has any.
import { toolName } from '../apis/message';
import { capitalised, excerpt } from '../base/format';
import { asArray, asString, asText, at } from '../base/json';
import type { Mismatch } from '../diff/mismatch';
import { render } from '../diff/render';
import { commonPrefix } from '../diff/text';
import type { Block, Content } from '../model/block';
import type { PromptLayer } from '../model/exchange';
import { openingName } from '../parts/head';
import { sectionsOf } from '../parts/sections';
import { calledName } from '../turns/tool-calls';
import { LAYER_TITLES } from './labels';
import { argumentsOf } from './turn-label';

const LONGEST_PREVIEW = 100;

const KINDS: Partial<Record<Content['kind'], string>> = {
  thinking: 'Thinking',
  compaction: 'Summary',
  media: 'Image or file',
  gap: 'Not in the log',
};

/** `calledBy` gives the tool of a call's id, since most APIs leave its name out of a result. */
export function blockLabel(block: Block, calledBy?: Map<string, string>): string {
  const { kind, role, name, callId } = block.content;
  if (kind === 'tool') return excerpt(toolName(block));
  if (kind === 'call') return excerpt(`Tool call: ${calledName(block.content)}`);
  if (kind === 'result') {
    const tool = name ?? calledBy?.get(callId ?? '');
    return tool ? excerpt(`Result: ${tool}`) : 'Tool result';
  }
  if (kind === 'text' && role === 'system') return 'System text';
  return KINDS[kind] ?? excerpt(capitalised(kind === 'control' ? `${role} settings` : role));
}

/** The tool of each call among some blocks, by the call's id. */
export function toolsCalledIn(blocks: Block[]): Map<string, string> {
  const tools = new Map<string, string>();
  for (const { content } of blocks) {
    if (content.kind === 'call' && content.callId) tools.set(content.callId, calledName(content));
  }
  return tools;
}

export function previewOf(content: Content): string {
  if (content.kind === 'gap') return '';
  return excerpt(gistOf(content) ?? render(content), LONGEST_PREVIEW);
}

/** What a block says, without the ids and types around it. */
function gistOf(content: Content): string | undefined {
  const { kind, value } = content;
  if (kind === 'call') return asText(argumentsOf(content));
  if (kind === 'tool') return asString(at(value.function ?? value.toolSpec ?? value, 'description'));
  if (kind === 'thinking') return asString(value.thinking);
  const response = at(value.functionResponse ?? value.function_response, 'response');
  if (response !== undefined) return asText(response);
  const [firstPart] = asArray(value.content ?? value.output);
  return asString(value.text ?? at(firstPart, 'text'));
}

interface Changed {
  layer: PromptLayer;
  before?: Block;
  after?: Block;
  /** Among the blocks of its layer. */
  index: number;
}

/** Where the first mismatch lies, such as "System prompt › Opening lines". */
export function placeOf(mismatch: Mismatch, changed: Changed | undefined, calledBy: Map<string, string>): string {
  if (mismatch.layer === 'params') return `Request › ${excerpt(mismatch.path)}`;
  const block = changed?.after ?? changed?.before;
  const steps = [LAYER_TITLES[mismatch.layer]];
  if (changed?.layer === 'system') steps.push(sectionOf(changed));
  else if (block && changed?.layer === 'tools') steps.push(blockLabel(block), fieldOf(mismatch.path, block));
  else if (block) steps.push(messageNumberOf(block), blockLabel(block, calledBy));
  return steps.filter(Boolean).join(' › ');
}

function sectionOf({ before, after, index }: Changed): string {
  const old = before ? render(before.content) : '';
  const fresh = after ? render(after.content) : '';
  const offset = commonPrefix(old, fresh);
  // Where text was only removed, its heading is in the earlier prompt.
  const text = fresh.length > offset ? fresh : old;
  const section = sectionsOf(text).findLast(({ start }) => start <= offset);
  return section ? (section.heading ?? openingName(section, index)) : '';
}

/** The field of a tool's definition, such as `description`. */
function fieldOf(path: string, block: Block): string {
  const field = path.startsWith(`${block.path}.`) ? path.slice(block.path.length + 1) : '';
  return excerpt(field.replace(/^(function|toolSpec)\./, ''));
}

function messageNumberOf({ path }: Block): string {
  const index = /\[(\d+)\]/.exec(path)?.[1];
  return index === undefined ? '' : `Message ${Number(index) + 1}`;
}
