// The text around a placeholder, in a string literal or a template file.
import { refuse } from '../../edit/refusal';
import { blocksIn, CONTROL_TAG, type Block } from '../../prompt/blocks';
import { placeholdersIn } from '../../prompt/placeholders';
import { textsIn } from '../../prompt/template-files';
import type { Range } from '../../syntax/change';
import { HOLE, wholeString } from '../../syntax/strings';
import { words } from '../../syntax/words';
import { BREAK, charsOf, stringOf, type Char, type Text } from './text';

const NAMES_PROMPT = /\b(rules|prompt|instructions?|base|persona|included|prefix|preamble|system)\b/;

/**
 * A loop around the placeholder counts as the value, since tags have to be in the same block. With `isWide`, so does
 * the innermost `if` around it. That is undefined where there is none.
 */
export function textAtPlaceholder(hole: Range, isWide = false): Text | undefined {
  const chars = charsAround(hole);
  const text = stringOf(chars);
  const at = chars.findIndex(({ end }) => end > hole.start);
  const all = blocksIn(text);
  const around = all.filter(({ start, end }) => start <= at && at < end);
  const loop = around.find(({ isLoop }) => isLoop);
  const condition = around.slice(0, loop && around.indexOf(loop)).at(-1);
  if (isWide && !condition) return undefined;
  const target = isWide ? condition : loop;
  const isInline = ({ start, end }: Block): boolean => !text.slice(start, end).includes('\n');
  const cuts = [
    ...(target ? [{ ...target, char: HOLE, isBlock: true }] : []),
    ...all
      .filter((block) => !around.includes(block))
      .map((block) => ({ ...block, char: isInline(block) ? HOLE : BREAK })),
    ...Array.from(text.matchAll(CONTROL_TAG), ({ 0: tag, index }) => ({
      start: index,
      end: index + tag.length,
      char: BREAK,
    })),
    ...placeholdersIn(text).map(({ start, end, names }) => {
      const isOther = at < start || at >= end;
      return { start, end, char: isOther && NAMES_PROMPT.test(words(names.join(' '))) ? BREAK : HOLE };
    }),
  ];
  const collapsed = collapse(chars, cuts);
  return { chars: collapsed, index: collapsed.findIndex(({ end }) => end > hole.start) };
}

/** Makes one character of each stretch. Of two that overlap, the one that starts first counts. */
function collapse(chars: Char[], cuts: { start: number; end: number; char: string; isBlock?: boolean }[]): Char[] {
  const result: Char[] = [];
  let done = 0;
  for (const { start, end, char, isBlock } of cuts.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const [first, last] = [chars[start], chars[end - 1]];
    if (start < done || !first || !last) continue;
    result.push(...chars.slice(done, start), { ...first, end: last.end, char, isBlock });
    done = end;
  }
  return [...result, ...chars.slice(done)];
}

function charsAround(hole: Range): Char[] {
  const { file } = hole;
  if (file.grammar) {
    const inner = file.root.at(hole.start, hole.end);
    const literal = inner.kind === 'string' ? inner : inner.closest('string');
    const chars = charsOf(wholeString(literal ?? refuse('The placeholder is in no string.')));
    return chars.map((each) => (each.value ? { ...each, char: BREAK } : each));
  }
  if (file.path.endsWith('.xml')) refuse('The tags are no valid XML, so this file might not load with them.');
  const { start, end, hasEscapes } =
    textsIn(file).find((each) => each.start <= hole.start && hole.start < each.end) ??
    refuse('The placeholder is in no string of this file.');
  const piece = { file, node: undefined, isItem: false };
  const units = file.text.slice(start, end).matchAll(hasEscapes ? /\\.|\r\n|[^]/g : /\r\n|[^]/g);
  return Array.from(units, ({ 0: unit, index }) => ({
    char: unit === '\\n' ? '\n' : unit.slice(-1),
    piece,
    start: start + index,
    end: start + index + unit.length,
  }));
}
