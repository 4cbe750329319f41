// How a turn sends back the reply to its parent.
import stableStringify from 'fast-json-stable-stringify';
import { asString, at } from '../base/json';
import { isReply, type Block } from '../model/block';
import type { Simulated } from './turn';

export type Alteration = 'reasoning-dropped' | 'reasoning' | 'text' | 'calls';

/** The blocks that stand for the parent's reply in a turn's history. */
export function retoldReply({ prompt, retoldBlocks }: Pick<Simulated, 'prompt' | 'retoldBlocks'>): Block[] {
  const rest = prompt.messages.slice(retoldBlocks);
  const end = rest.findIndex((block) => !isReply(block));
  return end < 0 ? rest : rest.slice(0, end);
}

/** The first way in which a reply that is sent back differs from what the model said. */
export function alterationOf(said: Block[], retold: Block[]): Alteration | undefined {
  if (!said.length || !retold.length) return undefined;
  if (reasoningOf(said) !== reasoningOf(retold)) return reasoningOf(retold) ? 'reasoning' : 'reasoning-dropped';
  if (wordsOf(said) !== wordsOf(retold)) return 'text';
  return callsOf(said) === callsOf(retold) ? undefined : 'calls';
}

/** Chat formats carry reasoning as a field of the message. */
export function reasoningOf(blocks: Block[]): string {
  const parts = blocks.map(({ content: { kind, value } }) => {
    if (kind === 'thinking') return stableStringify(value.encrypted_content ?? value.thinking ?? value.summary ?? '');
    return kind === 'control' ? (asString(value.reasoning_content ?? value.reasoning ?? value.thinking) ?? '') : '';
  });
  return parts.join('');
}

/** An engine that is not told to parse reasoning leaves it in the text. */
export function hasReasoning(blocks: Block[]): boolean {
  return reasoningOf(blocks) !== '' || wordsOf(blocks).includes('</think>');
}

function wordsOf(blocks: Block[]): string {
  return blocks.map(({ content }) => (content.kind === 'text' ? content.text : '')).join('');
}

function callsOf(blocks: Block[]): string {
  const calls = blocks.filter(({ content }) => content.kind === 'call');
  return JSON.stringify(
    calls.map(({ content: { name, value } }) => [name, value.input ?? at(value.function ?? value, 'arguments')]),
  );
}
