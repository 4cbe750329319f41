// The `if` and `for` blocks of Jinja and Handlebars templates, which decide whether a value is shown.
import type { Node } from '../../syntax/node';
import { entryOf } from '../../syntax/shapes';
import { refuse } from '../../edit/refusal';
import { textOf, type Letter } from './prose';

const TAG =
  /\{%[-+]?\s*(?:(?<open>(?:if|for)\b.*?)|(?<close>end(?:if|for))|el(?:se|if)\b.*?)\s*[-+]?%\}|\{\{~?(?:[#^](?<opens>.*?)|(?<closes>\/.*?)|else\b.*?)~?\}\}/gs;

interface Tag {
  start: number;
  end: number;
  /** For a tag that opens a block: its `if …` or `for …`. */
  head: string | undefined;
  closes: boolean;
}

/** Lets a block that only tests the value itself go with it. Any other block around the value is refused. */
export function withBlockAround(letters: Letter[], node: Node): Letter[] {
  const at = letters.findIndex(({ value }) => value?.node === node);
  const tags = tagsIn(textOf({ letters }));
  const open: Tag[] = [];
  for (const tag of tags.filter(({ start }) => start < at)) {
    if (tag.head) open.push(tag);
    if (tag.closes) open.pop();
  }
  if (!open.length) return letters;

  const [first, last] = [open[0]!, tags[tags.indexOf(open[0]!) + 1]];
  const end = last?.closes && last.start > at ? last.end : 0;
  const [start, finish] = [letters[first.start]!, letters[end - 1]];
  if (
    first.head!.trim() !== `if ${keyOf(letters[at]!.value!.filler)}` ||
    !start.source ||
    !finish?.source ||
    start.leaf !== finish.leaf
  )
    refuse('The template shows the value under a condition or in a loop, which a reminder would not follow.');

  const inside = letters.slice(first.end, last!.start);
  const isShown = ({ char }: Letter): boolean => char.trim() !== '';
  const shown = inside.slice(inside.findIndex(isShown), inside.findLastIndex(isShown) + 1);
  const tied = shown.map((letter, index): Letter => {
    const source = { ...letter.source! };
    if (index === 0) source.start = start.source!.start;
    if (index === shown.length - 1) source.end = finish.source!.end;
    const value = letter.value?.node === node ? { ...letter.value, isOptional: true } : letter.value;
    return { ...letter, source, value, isTied: true };
  });
  return [...letters.slice(0, first.start), ...tied, ...letters.slice(end)];
}

/** Whether a template still reads what an entry fills in, as in `{{ now.year }}` or `{% if notes %}`. */
export function mentionsFiller(letters: Letter[], filler: Node): boolean {
  const key = keyOf(filler);
  return key !== undefined && new RegExp(String.raw`\{[{%][^{}]*\b${key}\b|\{${key}[.[]`).test(textOf({ letters }));
}

function tagsIn(text: string): Tag[] {
  return Array.from(text.matchAll(TAG), ({ 0: tag, index, groups }) => ({
    start: index,
    end: index + tag.length,
    head: groups!.open ?? groups!.opens,
    closes: (groups!.close ?? groups!.closes) !== undefined,
  }));
}

function keyOf(filler: Node | undefined): string | undefined {
  return /^\w+$/.exec((filler && entryOf(filler)?.key) ?? '')?.[0];
}
