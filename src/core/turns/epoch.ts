import { digest } from '../base/digest';
import type { Changes } from '../diff/changes';
import { sameContents, storedDigest, type Block } from '../model/block';
import type { Prompt } from '../model/prompt';
import type { Epoch, ToolChange, Turn } from './turn';

/** `previous` is any earlier turn that may have the same tools or system prompt, whose digests then hold. */
export function epochOf(prompt: Prompt, parent: Turn | null, changes: Changes | undefined, previous?: Turn): Epoch {
  const digestOf = (layer: 'tools' | 'system'): string | null => {
    if (prompt.missing.includes(layer)) return null;
    const other = parent ?? previous;
    const known = other && sameContents(other.prompt[layer], prompt[layer]) ? other.epoch[layer] : null;
    return known ?? digest(prompt[layer].map(({ content }) => storedDigest(content)).join()).slice(0, 12);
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
