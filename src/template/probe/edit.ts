// Tries small edits of the condition behind a rewrite, and keeps one only if probing again shows that it cures it.
import type { RewriteKind } from '../../core/model/rendering';
import type { Divergence } from '../divergence';
import type { TemplateSpan } from '../jinja/spans';
import { Renderer, unlessRefused } from '../renderer';
import { addsNoRewrite, firstPrompt, probe, showsTheSame, type Probe } from './probe';

/** A tag of the original template, and what takes its place. */
export interface TagEdit {
  span: TemplateSpan;
  text: string;
}

/** One rewrite may hide the next, and each takes an edit. */
const MOST_EDITS = 3;
const IF_TAG = /^(\{%-?\s*(?:el)?if\b\s*)([^]*?)(\s*-?%\})$/;
const OPERAND = String.raw`[\w.]+(?:\[[^\]]*\])*(?:\s*\|\s*length)?(?:\s*[-+]\s*\d+)?`;
const COMPARISON = String.raw`${OPERAND}\s*(?:[<>]=?|[=!]=)\s*${OPERAND}`;
/** A part of a test that may become a constant: a comparison, or a flag between `and` and `or`. */
const TERM = new RegExp(String.raw`${COMPARISON}|(?<=^|\band |\bor )(?:not )?[\w.]+(?=$| and\b| or\b)`, 'g');
const IDLE_TRUE = /^true and | and true(?=$| and\b| or\b|\))/;

/** The edits after which the template has none of these kinds of rewrite, or null. */
export function editsFor(renderer: Renderer, kinds: RewriteKind[], original: Probe): TagEdit[] | null {
  const { template } = renderer;
  const opening = firstPrompt(renderer);

  function search(edits: TagEdit[], current: Probe): TagEdit[] | null {
    const rewrite = kinds.map((kind) => current.rewrites.get(kind)).find(Boolean);
    if (!rewrite) return edits;
    const span = originalSpan(rewrite.span, edits);
    if (edits.length === MOST_EDITS || edits.some((edit) => edit.span.start === span.start)) return null;
    for (const text of candidatesFor(template.text.slice(span.start, span.end), rewrite)) {
      const more = [...edits, { span, text }].sort((a, b) => a.span.start - b.span.start);
      const edited = unlessRefused(() => new Renderer({ ...template, text: applyEdits(template.text, more) }));
      if (!edited || firstPrompt(edited) !== opening) continue;
      const changed = probe(edited);
      const found = showsTheSame(original, changed) ? search(more, changed) : null;
      if (found && (found !== more || addsNoRewrite(original, changed))) return found;
    }
    return null;
  }

  return search([], original);
}

/** `edits` are in the order of the text. */
export function applyEdits(text: string, edits: TagEdit[]): string {
  let edited = text;
  for (const { span, text } of edits.toReversed()) edited = edited.slice(0, span.start) + text + edited.slice(span.end);
  return edited;
}

/** Smallest first: the first message in place of the last, one term as a constant, the whole test as one. */
function candidatesFor(tag: string, { wasTaken }: Divergence): string[] {
  const [, head = '', test, tail = ''] = IF_TAG.exec(tag) ?? [];
  if (test === undefined || wasTaken === undefined) return [];
  const tests = [test.replaceAll('[-1]', '[0]').replaceAll('loop.last', 'loop.first')];
  for (const { 0: term, index } of test.matchAll(TERM)) {
    for (const value of [wasTaken, !wasTaken]) {
      const constant = test.slice(0, index) + String(value) + test.slice(index + term.length);
      tests.push(constant.replace(IDLE_TRUE, ''));
    }
  }
  tests.push(String(wasTaken));
  return [...new Set(tests)].filter((other) => other !== test).map((other) => head + other + tail);
}

/** Where a tag of the edited template stood before the edits. */
function originalSpan(span: TemplateSpan, edits: TagEdit[]): TemplateSpan {
  const linesIn = (text: string): number => text.split('\n').length;
  let { start, line } = span;
  for (const edit of edits) {
    if (start <= edit.span.start) break;
    start -= edit.text.length - (edit.span.end - edit.span.start);
    line -= linesIn(edit.text) - 1;
  }
  return { start, end: start + span.end - span.start, line };
}
