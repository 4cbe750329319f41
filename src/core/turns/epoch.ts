import { digest } from '../base/digest';
import type { Changes } from '../diff/changes';
import { sameContents, type Block } from '../model/block';
import type { Prompt } from '../model/prompt';
import type { Epoch, ToolChange, Turn } from './turn';

export function epochOf(prompt: Prompt, parent: Turn | null, changes: Changes | undefined): Epoch {
  const digestOf = (layer: 'tools' | 'system'): string | null => {
    if (prompt.missing.includes(layer)) return null;
    const known = parent && sameContents(parent.prompt[layer], prompt[layer]) ? parent.epoch[layer] : null;
    return known ?? digest(prompt[layer].map(({ content }) => content.hash).join()).slice(0, 12);
  };
  const [tools, system] = [digestOf('tools'), digestOf('system')];
  if (!parent || !changes) return { n: 1, tools, system, toolChange: null };
  const isNew = changes.rows.some(({ layer }) => layer !== 'messages');
  return { n: parent.epoch.n + Number(isNew), tools, system, toolChange: toolChange(parent.prompt, prompt, changes) };
}

function toolChange(before: Prompt, after: Prompt, { rows, params }: Changes): ToolChange | null {
  if (rows.some((row) => row.layer === 'tools' || (row.before && row.after?.content.kind === 'tool')))
    return 'definitions';
  if (params.some(({ name }) => name === 'toolChoice')) return 'subset';
  const isSentAlike = (block: Block, i: number): boolean => {
    const other = before.tools[i]?.raw;
    return block.raw === other || JSON.stringify(block.raw) === JSON.stringify(other);
  };
  const isUnknown = before.missing.includes('tools') || after.missing.includes('tools');
  return isUnknown || (sameContents(before.deferred, after.deferred) && after.tools.every(isSentAlike))
    ? null
    : 'invisible';
}
