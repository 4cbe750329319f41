// System prompts whose placeholders are filled far from their text, where no trace from a request leads.
import { basename } from 'node:path';
import type { FlowStep } from '../flow/step';
import { memo } from '../memo';
import type { Node, SourceFile } from '../syntax/tree';
import { words } from '../syntax/words';
import { fillersOf, placeholdersIn, type PromptTemplate } from './placeholders';
import type { Sink } from './sinks';

const MAX_PLACEHOLDERS = 50;
/** Such as `docs/` or `.github/`, whose instructions are for people or for coding tools. */
const DOCS_OR_HIDDEN_FOLDER = /(^|\/)(docs?|\.\w+)\//;
/** Of the strings that reach one prompt, only the nearest are searched for placeholders. */
const MAX_LITERALS = 10;

/** A template file that is named like a system prompt may be one, however the program finds and loads it. */
export function sinksOfTemplate(file: SourceFile): Sink[] {
  const isSystem = /\b(system|instructions)\b/.test(words(basename(file.path)));
  if (!isSystem || DOCS_OR_HIDDEN_FOLDER.test(file.relativePath)) return [];
  return sinksOfPlaceholders({ file, literal: undefined }).map((sink) => ({ ...sink, kind: 'persona' }));
}

/** Text that reaches a sink unformatted, as a LangChain template does, is filled when the chain is invoked. */
export function sinksInFlow({ kind }: Sink, flow: FlowStep[]): Sink[] {
  if (kind !== 'system' && kind !== 'persona') return [];
  const literals = flow.filter(({ node, rendered, path }) => node.kind === 'string' && !rendered && !path.length);
  return literals
    .slice(0, MAX_LITERALS)
    .flatMap(({ node }) => sinksOfLiteral(node).map((sink) => (kind === 'system' ? sink : { ...sink, kind })));
}

const sinksOfLiteral = memo((literal: Node): Sink[] => sinksOfPlaceholders({ file: literal.file, literal }), []);

/** A sink for each expression that fills a named placeholder of the template. */
function sinksOfPlaceholders(template: PromptTemplate): Sink[] {
  const { file, literal } = template;
  const offset = literal?.start ?? 0;
  // `${name}` in a template literal and `{name}` in an f-string are filled in place, and the trace follows them.
  const placeholders = placeholdersIn((literal ?? file).text).filter(
    ({ names, start }) =>
      names.length > 0 && !(literal && /interpolation|substitution/.test(literal.at(offset + start).type)),
  );
  // A file that is named like a prompt may be filled by anything that passes the name. A string needs a visible link.
  const mustBeLinked = literal !== undefined;
  // A Map keeps the last value for a key, so the reversal leaves the first use of each name.
  const firsts = new Map(placeholders.reverse().map((placeholder) => [placeholder.names[0] ?? '', placeholder]));
  return [...firsts].slice(0, MAX_PLACEHOLDERS).flatMap(([name, { start, end }]) =>
    fillersOf(template, name, mustBeLinked).map((node): Sink => ({
      kind: 'system',
      node,
      isOnlyNamed: true,
      placeholder: file.span(offset + start, offset + end),
    })),
  );
}
