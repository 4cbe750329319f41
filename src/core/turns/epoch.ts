import { digest } from '../base/digest';
import { isSameJson } from '../base/json';
import type { Changes } from '../diff/changes';
import { sameContents, type Block } from '../model/block';
import type { Prompt } from '../model/prompt';
import type { Epoch, ToolChange, Turn } from './turn';

/** `previous` is any earlier turn that may have the same tools or system prompt, whose digests then hold. */
export function epochOf(prompt: Prompt, parent: Turn | null, changes: Changes | undefined, previous?: Turn): Epoch {
  const tools = digestOf('tools', prompt, parent ?? previous);
  const system = digestOf('system', prompt, parent ?? previous);
  if (!parent || !changes) return { n: 1, tools, system, toolChange: null };
  const isNew = changes.rows.some(({ layer }) => layer !== 'messages');
  const n = isNew ? parent.epoch.n + 1 : parent.epoch.n;
  return { n, tools, system, toolChange: toolChange(parent.prompt, prompt, changes) };
}

function digestOf(layer: 'tools' | 'system', prompt: Prompt, earlier: Turn | undefined): string | null {
  if (prompt.missing.includes(layer)) return null;
  const known = earlier && sameContents(earlier.prompt[layer], prompt[layer]) ? earlier.epoch[layer] : null;
  return known ?? digest(prompt[layer].map(({ content }) => content.hash).join()).slice(0, 12);
}

function toolChange(before: Prompt, after: Prompt, { rows, params }: Changes): ToolChange | null {
  if (rows.some((row) => row.layer === 'tools' || (row.before && row.after?.content.kind === 'tool')))
    return 'definitions';
  if (params.some(({ name }) => name === 'toolChoice')) return 'subset';
  if (before.missing.includes('tools') || after.missing.includes('tools')) return null;
  const isSentAlike = (block: Block, i: number): boolean => isSameJson(block.raw, before.tools[i]?.raw);
  const hasSameTools = after.tools === before.tools || after.tools.every(isSentAlike);
  return hasSameTools && sameContents(before.deferred, after.deferred) ? null : 'invisible';
}
