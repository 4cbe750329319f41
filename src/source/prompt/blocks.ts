// The `if` and `for` blocks of Jinja, Liquid, Handlebars and Mustache templates.

export interface TemplateBlock {
  start: number;
  end: number;
  /** What is between its first and its last tag. */
  body: { start: number; end: number };
  /** The text of its first tag, such as `if tasks` or `#each tasks`. */
  head: string;
  /** A Mustache section may be either, and counts as a loop. */
  isLoop: boolean;
  /** The variable that it runs over or tests. */
  subject: string;
}

/** A tag that opens or closes a block: `{% if a %}` and `{% endif %}`, or `{{#each a}}` and `{{/each}}`. */
const TAG =
  /\{%[-+]?\s*(?:(?<open>(?:if|unless|for)\b.*?)|(?<close>end(?:if|unless|for)))\s*[-+]?%\}|\{\{~?\s*(?:(?<opens>[#^].*?)|(?<closes>\/.*?))\s*~?\}\}/gs;

/** Any tag that shows nothing itself. */
export const CONTROL_TAG = /\{%.*?%\}|\{#.*?#\}|\{\{~?\s*(?:[#^/!>]|else\b).*?\}\}/gs;
/** The `tasks` in ` in tasks`, `if not tasks`, `#each tasks` or `#tasks`. */
const SUBJECT = /(?:\sin\s+|^(?:#each|#if|#unless|if|unless)\s+(?:not\s+)?|^[#^]\s*)(\w+)/;
/** The `for task` of `for task in tasks`. */
const LOOP_VARIABLES = /^for\b.*?(?=\sin\s)/;
const OPENS_LOOP = /^(for\b|#(?!if\b|unless\b))/;

/** Outer blocks come before the blocks in them. A section and its inverse, `{{#a}}…{{/a}}{{^a}}…{{/a}}`, are one. */
export function blocksIn(text: string): TemplateBlock[] {
  const blocks: TemplateBlock[] = [];
  const open: TemplateBlock[] = [];
  for (const { 0: tag, index, groups } of text.matchAll(TAG)) {
    const head = groups?.open ?? groups?.opens;
    const end = index + tag.length;
    if (head === undefined) {
      const block = open.pop();
      if (block) Object.assign(block, { end, body: { start: block.body.start, end: index } });
      continue;
    }
    const subject = SUBJECT.exec(head.replace(LOOP_VARIABLES, ''))?.[1] ?? '';
    const first = head.startsWith('^')
      ? blocks.findLast((each) => each.subject === subject && each.end <= index && !text.slice(each.end, index).trim())
      : undefined;
    const block = first ?? {
      start: index,
      end,
      body: { start: end, end },
      head,
      isLoop: OPENS_LOOP.test(head),
      subject,
    };
    if (!first) blocks.push(block);
    open.push(block);
  }
  return blocks.filter((block) => !open.includes(block));
}

export function blocksAround(text: string, offset: number): TemplateBlock[] {
  return blocksIn(text).filter(({ start, end }) => start <= offset && offset < end);
}
