// The text of blocks, as a token diff or for a line diff.
import { count } from '../base/format';
import { startOf } from '../base/graphemes';
import { render } from '../diff/render';
import { tokenDiff, type Chunk, type TokenText } from '../diff/token-diff';
import { blocksOf, type Prompt } from '../model/prompt';
import { blockLabel } from './block-names';
import type { Placed } from './blocks';

/** Of the changed text that was too long to tokenise, a diff shows so much in all. */
const MOST_PLAIN_CHARS = 40_000;
/** Once that is used up, each further change still shows its start. */
const LEAST_PLAIN_CHARS = 300;

export function chunksOf({ status, before, after }: Placed): Chunk[] {
  const old = before ? render(before.content) : '';
  const fresh = after ? render(after.content) : '';
  const text = fresh || old;
  const chunks = ['edited', 'added', 'removed'].includes(status) ? tokenDiff(old, fresh) : tokenDiff(text, text);
  if (status !== 'edited' || chunks.some((chunk) => 'before' in chunk)) return shortened(chunks);
  // Two values can read alike, such as a number and its string.
  return tokenDiff(JSON.stringify(before?.content.value, null, 2), JSON.stringify(after?.content.value, null, 2));
}

/** Nobody reads a rewritten block of this size in a panel, and sending it there would take longer than the diff. */
function shortened(chunks: Chunk[]): Chunk[] {
  let room = MOST_PLAIN_CHARS;
  const cut = (piece: TokenText): TokenText => {
    const kept = piece.plain ? Math.max(room, LEAST_PLAIN_CHARS) : Infinity;
    if (piece.plain) room -= piece.text.length;
    if (piece.text.length <= kept) return piece;
    const rest = `⋯ ${count(piece.text.length - kept)} more characters, which the text diff shows ⋯`;
    return { ...piece, text: `${startOf(piece.text, kept)}\n${rest}` };
  };
  return chunks.map((chunk) =>
    'equal' in chunk ? chunk : { before: chunk.before.map(cut), after: chunk.after.map(cut) },
  );
}

/** A whole prompt as text for a line diff. Headings hold no indexes, so that an insertion changes nothing after it. */
export function promptText(prompt: Prompt): string {
  const params = prompt.params.filter(({ value }) => value !== null && !(Array.isArray(value) && !value.length));
  const head = [
    `model: ${prompt.model ?? ''}`,
    ...params.map(({ path, value }) => `${path}: ${JSON.stringify(value)}`),
  ];
  const blocks = blocksOf(prompt)
    .filter(({ content }) => content.kind !== 'gap')
    .map(
      (block) =>
        `──── ${block.content.kind === 'tool' ? 'Tool ' : ''}${blockLabel(block)} ────\n${render(block.content)}`,
    );
  return `${[head.join('\n'), ...blocks].join('\n\n')}\n`;
}
