// The plain data that leaves this layer. The library's types include it, so it names nothing of Jinja.
import type { JsonObject } from '../core/base/json';
import type { Chunk } from '../core/diff/token-diff';
import type { CauseId } from '../core/model/evidence';
import type { Source } from '../core/model/exchange';
import type { RenderedMismatch, TemplateRewrite, RewriteKind } from '../core/model/rendering';

export interface TemplateCheck {
  name: string;
  /** Warnings first. */
  findings: TemplateFinding[];
  /** Cures the findings that say so. Probing the edited template has shown that. */
  edit: TemplateEdit | null;
  notes: string[];
}

export interface TemplateFinding {
  kind: RewriteKind;
  cause: CauseId;
  severity: 'warning' | 'info';
  title: string;
  message: string;
  cure: string;
  /** The line of the template, which in a JSON file is not that of `location`. */
  line: number;
  location: Source;
  range: TextRange;
  switch: JsonObject | null;
  isCuredByEdit: boolean;
}

export interface TemplateEdit {
  warning: string;
  /** `before` and `after` are Jinja. `text` is `after` as the file must spell it. */
  changes: { line: number; before: string; after: string; range: TextRange; text: string }[];
  /** The whole template with those changes. */
  template: string;
}

/** UTF-16 offsets into the file. */
export type TextRange = [start: number, end: number];

export interface RenderedView {
  /** The template's file, or the address that it came from. */
  template: string;
  doubt: string | null;
  mismatch: RenderedMismatch | null;
  rewrite: TemplateRewrite | null;
  /** Whose token boundaries the chunks show. */
  tokenizer: 'engine' | 'estimate';
  /** From the earlier turn's prompt and reply to the later turn's prompt. */
  chunks: Chunk[];
}
