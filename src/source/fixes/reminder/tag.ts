// Writes tags into strings and templates.
import type { Plan } from '../../edit/plan';
import { refuse } from '../../edit/refusal';
import { isText, isTextOrNothing } from '../../flow/values';
import { insertion, parenthesesFor, replacement, wrapping, type Change, type Range } from '../../syntax/change';
import { writerOf } from '../../syntax/languages';
import { lineStart } from '../../syntax/layout';
import { callAround, callOn } from '../../syntax/shapes';
import { isTagged, spanAround, spanTags, valueTags } from '../../syntax/tags';
import type { Node } from '../../syntax/tree';
import type { Tagging } from './passages';
import { trimmed, type Stretch } from './span';
import { stringOf, type Char, type Piece } from './text';

/** A tag, and the index of the character that it comes before. */
interface Mark {
  at: number;
  tag: string;
  opens: boolean;
}

/** Text that is tagged already is left as it is. Each expression gets tags of its own. */
export function addTags(plan: Plan, tagging: Tagging, key: string, topic: string): void {
  const { chars, values } = tagging;
  const pieces = new Set(chars.slice(tagging.from, tagging.to).flatMap(({ piece }) => piece ?? []));
  for (const piece of pieces) {
    const stretch = stretchIn(piece, tagging);
    const rangeOf = ({ from, to }: Stretch): Range => ({
      file: piece.file,
      start: chars[from]?.start ?? 0,
      end: chars[to - 1]?.end ?? 0,
    });
    const holes = values.length
      ? values
      : chars.flatMap(({ value }, at) =>
          value && at >= stretch.from && at < stretch.to ? [{ from: at, to: at + 1 }] : [],
        );
    if ([stretch, ...holes].some((each) => isTagged(rangeOf(each)))) continue;
    const pair = ({ from, to }: Stretch, [open, close]: [string, string]): Mark[] => [
      { at: from, tag: open, opens: true },
      { at: to, tag: close, opens: false },
    ];
    const inner = values.flatMap((value) => pair(value, valueTags(key)));
    const isWhole = !stringOf(
      chars.filter((each, at) => each.piece === piece && (at < stretch.from || at >= stretch.to)),
    ).trim();
    const isInSpan = values.some((value) => spanAround(rangeOf(value)));
    const [open, close] = pair(stretch, spanTags(key, topic, piece.isItem && isWhole && !values.length));
    const marks = isInSpan || !open || !close ? inner : [open, ...inner, close];
    plan.add(...changesFor(chars, piece, marks));
  }
}

/** Text that may be left out takes its own line breaks with it, so that the prompt is the same either way. */
function stretchIn(piece: Piece, { chars, from, to, isOptional }: Tagging): Stretch {
  const own = {
    from: Math.max(
      from,
      chars.findIndex((each) => each.piece === piece),
    ),
    to: Math.min(to, chars.findLastIndex((each) => each.piece === piece) + 1),
  };
  const { node } = piece;
  const isReshaped =
    node &&
    (/^(trim\w*|[lr]?strip)$/.test(callOn(node)?.name ?? '') || /dent|cleandoc/.test(callAround(node)?.name ?? ''));
  return isOptional && !piece.isItem && !isReshaped ? own : trimmed(stringOf(chars), own);
}

function changesFor(chars: Char[], piece: Piece, marks: Mark[]): Change[] {
  const { file, node } = piece;
  const own = chars.filter((each) => each.piece === piece);
  const tags = (opens: boolean): string =>
    marks
      .filter((mark) => mark.opens === opens)
      .map(({ tag }) => tag)
      .join('');
  if (node && own.length === 1 && own[0]?.isOperand) return wrappingValue(node, tags(true), tags(false));

  const boundaries = [...new Set(marks.map(({ at }) => at))];
  return boundaries.map((at) => {
    const here = marks.filter((mark) => mark.at === at);
    const tag = here.map((mark) => mark.tag).join('');
    const [before, after] = [chars[at - 1], chars[at]].map((each) => (each?.piece === piece ? each : undefined));
    const opens = here.some((mark) => mark.opens);
    if (opens && after?.isBlock) return insertion(file, after.start, tag + lineBreakAt(after));
    if (!opens && before?.isBlock) return insertion(file, before.end, lineBreakAt(before) + tag);
    if (after && !after.isOperand && (opens || before?.isOperand)) return insertion(file, after.start, tag);
    if (before && !before.isOperand) return insertion(file, before.end, tag);
    if (opens && after) return insertion(file, after.start, `${writerOf(file).string(tag)} + `);
    return insertion(file, before?.end ?? 0, ` + ${writerOf(file).string(tag)}`);
  });
}

/** A template drops the line of a block's tag only while nothing else is on it. */
function lineBreakAt({ piece, start, end }: Char): string {
  const text = piece?.file.text ?? '';
  const indent = piece ? text.slice(lineStart(piece.file, start), start) : '';
  return !indent.trim() && text.slice(start, end).includes('\n') ? `\n${indent}` : '';
}

/** A value that stands in no string is put into one. One that is absent stays absent. */
function wrappingValue(node: Node, open: string, close: string): Change[] {
  const writer = writerOf(node.file);
  const isPlain = isText(node);
  if (!isPlain && !/^(name|member)$/.test(node.kind) && isTextOrNothing(node))
    refuse('The text may be absent. Keep it in a variable first.');
  const template = node.text.includes('\n') ? undefined : writer.template([open, node.text, close]);
  const key = node.type === 'shorthand_property_identifier' ? `${node.text}: ` : '';
  if (template && /^(name|member)$/.test(node.kind) && !isPlain)
    return [replacement(node, key + writer.unlessAbsent(node.text, template))];
  if (template) return [replacement(node, key + template)];
  if (!isPlain) refuse('Cacheblame cannot tell whether this value is text.');
  const [left, right] = parenthesesFor(node);
  return wrapping(node, `${writer.string(open)} + ${left}`, `${right} + ${writer.string(close)}`);
}
