// What a self-hosted model's chat template makes of a request. src/template works it out, and the core only reads it.
import type { JsonObject } from '../base/json';
import type { PromptLayer, Source } from './exchange';

/** The ways in which a template renders earlier text differently once a conversation has grown. */
export type RewriteKind =
  | 'strips-reasoning'
  | 'moves-tools'
  | 'moves-system'
  | 'hoists-system'
  | 'prints-date'
  | 'prints-time'
  | 'changes-reply-opening'
  | 'rewrites-history';

/** Where a rendered prompt first differs from its parent's prompt and reply. */
export interface RenderedMismatch {
  /** A UTF-16 index into the rendered text. */
  offset: number;
  layer: PromptLayer;
  /** The message or tool of the request that the mismatch lies in or just before. Null where that cannot be told. */
  path: string | null;
  /** How each text goes on from there. */
  before: string;
  after: string;
}

/** A mismatch that the template would make even if the request had only grown. */
export interface TemplateRewrite extends RenderedMismatch {
  kind: RewriteKind;
  /** The line of the template. In a JSON file, which holds a template on one line, `location` has the file's. */
  line: number;
  location: Source;
  /** The template's own variables that turn the rewrite off. */
  switch: JsonObject | null;
  /** Nothing else cut the read sooner, such as a change in the request. */
  isFirst: boolean;
}

export interface Rendering {
  /** Null where the template could not render the request. */
  predictedRead: number | null;
  /** Why this may not be the text that the engine saw, as a sentence. Nothing is then blamed on the template. */
  doubt: string | null;
  /** The engine was asked, and rendered the same text. */
  isConfirmed: boolean;
  mismatch: RenderedMismatch | null;
  rewrite: TemplateRewrite | null;
  /** Whatever the request changed in its parent's, such as the ids of tool calls, the template does not show. */
  hidesChanges: boolean;
}
