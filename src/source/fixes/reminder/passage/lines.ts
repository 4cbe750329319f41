// What a line of a prompt is, told by its punctuation alone, so that its language does not matter.
import { closingTagOf, headingStyleOf, splitSentences } from '../../../../core/base/prose';
import { HOLE } from '../../../syntax/strings';

const MAX_LABEL_WORDS = 4;
/** A few words and a colon, with no end of a sentence among them. */
const LABEL = '[^.!?。！？\\n]{1,48}[:：]';
const ONLY_LABEL = new RegExp(`^${LABEL}$`);
/** A label, its values, and at most two more words, such as a unit. */
const FIELD = new RegExp(`^${LABEL}\\P{L}{0,4}${HOLE}(\\P{L}*\\p{L}{1,12}){0,2}\\P{L}*$`, 'u');
/** `<time>…</time>` on one line. */
const ELEMENT = /^\s*<([\w-]+)>[^<]{1,48}<\/\1>\s*$/;

/** Whether a line only names the text under it, and so may leave the prompt with that text. */
export function isMovableHeading(line: string): boolean {
  if (line.includes(HOLE)) return false;
  switch (headingStyleOf(line)) {
    case 'title':
    case 'bold':
      return true;
    case 'tag':
      return closingTagOf(line) !== undefined;
    case 'label':
      return ONLY_LABEL.test(line.trim()) && hasShortLabel(line);
    default:
      return false;
  }
}

/** Whether a line is only a label and its value, as `Time: {now}` and `<time>{now}</time>` are. */
export function isField(line: string): boolean {
  const isOneSentence = splitSentences(line.replace(/\s+/g, ' ').trim()).length === 1;
  return (FIELD.test(line) && hasShortLabel(line) && isOneSentence) || ELEMENT.test(line);
}

/** Whether few words come before the colon. More may be an instruction, such as "Answer only from these notes:". */
function hasShortLabel(line: string): boolean {
  const label = line.replace(/[:：][^]*/, '');
  return (label.match(/[\p{L}']+/gu) ?? []).length <= MAX_LABEL_WORDS;
}
