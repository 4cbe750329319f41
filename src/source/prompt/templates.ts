// System prompts whose placeholders are filled far from their text, where no trace from a request leads.
import { basename } from 'node:path';
import type { FlowStep } from '../flow/step';
import { memo } from '../memo';
import type { Node, SourceFile } from '../syntax/tree';
import { words } from '../syntax/words';
import { fillersOf, placeholdersIn, type PromptTemplate } from './placeholders';
import type { Sink } from './sinks';

const MAX_PLACEHOLDERS = 50;

/** A template file that is named like a system prompt may be one, however the program finds and loads it. */
export function sinksOfTemplate(file: SourceFile): Sink[] {
  const isSystem = /\b(system|instructions)\b/.test(words(basename(file.path)));
  if (!isSystem || /(^|\/)(docs?|\.\w+)\//.test(file.relativePath)) return [];
  return filled({ file, literal: undefined }).map((sink) => ({ ...sink, kind: 'persona' }));
}

/** Text that reaches a sink unformatted, as a LangChain template does, is filled when the chain is invoked. */
export function sinksInFlow({ kind }: Sink, flow: FlowStep[]): Sink[] {
  if (kind !== 'system' && kind !== 'persona') return [];
  const literals = flow.filter(({ node, rendered, path }) => node.kind === 'string' && !rendered && !path.length);
  return literals
    .slice(0, 10)
    .flatMap(({ node }) => filledLiteral(node).map((sink) => (kind === 'system' ? sink : { ...sink, kind })));
}

const filledLiteral = memo((literal: Node): Sink[] => filled({ file: literal.file, literal }), []);

function filled(template: PromptTemplate): Sink[] {
  const { file, literal } = template;
  const offset = literal?.start ?? 0;
  const placeholders = placeholdersIn((literal ?? file).text).filter(
    ({ names, start }) =>
      names.length > 0 && !(literal && /interpolation|substitution/.test(literal.at(offset + start).type)),
  );
  const firsts = new Map(placeholders.reverse().map((placeholder) => [placeholder.names[0] ?? '', placeholder]));
  return [...firsts].slice(0, MAX_PLACEHOLDERS).flatMap(([name, { start, end }]) =>
    fillersOf(template, name, literal !== undefined).map((node): Sink => ({
      kind: 'system',
      node,
      named: true,
      placeholder: file.span(offset + start, offset + end),
    })),
  );
}
