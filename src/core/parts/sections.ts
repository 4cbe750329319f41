// Cuts a system prompt at its headings.
import { excerpt } from '../base/format';
import { isHeading, isListItem } from '../base/prose';

export interface Section {
  /** Null for the text before the first heading. */
  heading: string | null;
  start: number;
  text: string;
}

interface Line {
  text: string;
  start: number;
  opensParagraph: boolean;
}

const MARKDOWN_HEADING = /^#{1,3} /;
const CODE_FENCE = /^\s*(```|~~~)/;
const LONGEST_HEADING = 48;

/** Joined, the sections are the whole text. A text with Markdown headings is cut only at those. */
export function sectionsOf(text: string): Section[] {
  const lines = linesOutsideCode(text);
  let headings = lines.filter((line) => MARKDOWN_HEADING.test(line.text));
  if (headings.length === 0) headings = lines.filter(isPlainHeading);

  const sections: Section[] = [];
  const openingEnd = headings[0]?.start ?? text.length;
  if (openingEnd > 0) sections.push({ heading: null, start: 0, text: text.slice(0, openingEnd) });
  for (const [index, line] of headings.entries()) {
    const end = headings[index + 1]?.start ?? text.length;
    sections.push({ heading: withoutMarkup(line.text), start: line.start, text: text.slice(line.start, end) });
  }
  return sections;
}

/** An opening tag or a label, at the start of a paragraph. */
function isPlainHeading({ text, opensParagraph }: Line): boolean {
  return opensParagraph && isHeading(text) && !isListItem(text);
}

function linesOutsideCode(text: string): Line[] {
  const lines: Line[] = [];
  let start = 0;
  let isInCode = false;
  let opensParagraph = true;
  for (const line of text.split('\n')) {
    const trimmed = line.trim();
    if (CODE_FENCE.test(line)) isInCode = !isInCode;
    else if (!isInCode) lines.push({ text: trimmed, start, opensParagraph });
    opensParagraph = trimmed === '' || trimmed.startsWith('</');
    start += line.length + 1;
  }
  return lines;
}

function withoutMarkup(heading: string): string {
  return excerpt(heading.replace(/^[#<【*\s]+|[#>】:：*\s]+$/g, ''), LONGEST_HEADING);
}
