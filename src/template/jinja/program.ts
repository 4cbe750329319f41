// Parses a template, and notes where in its source each output and each condition stands.
import { parse } from '@huggingface/jinja';
import { lineOfUnclosedTag, statementSpans, tokensOf, type TemplateSpan, type Token } from './spans';

/** What is used here of the library's syntax tree. */
export interface JinjaNode {
  type: string;
  test?: JinjaNode;
  operator?: { value: string };
  left?: JinjaNode;
  right?: JinjaNode;
  body?: JinjaNode[];
  alternate?: JinjaNode[];
  defaultBlock?: JinjaNode[];
}

/** Stands in for a statement that writes to the prompt. */
export interface OutputNode extends JinjaNode {
  type: 'Output';
  statement: JinjaNode;
  span: TemplateSpan;
}

export interface JinjaProgram {
  tree: ReturnType<typeof parse>;
  /** The `if` or `elif` tag of each test. */
  conditions: Map<JinjaNode, TemplateSpan>;
  /** The names that the template reads or sets, less attributes and filters. */
  names: Set<string>;
}

const WRITES_NOTHING = ['If', 'For', 'Set', 'Macro', 'Comment', 'Break', 'Continue'];

export function compile(source: string): JinjaProgram {
  const unclosed = lineOfUnclosedTag(source);
  if (unclosed) throw new Error(`the tag on line ${unclosed} is never closed`);
  const tokens = tokensOf(source);
  const tree = parse(tokens);
  const spans = statementSpans(source, tokens).reverse();
  const conditions = new Map<JinjaNode, TemplateSpan>();

  /** What a macro or a `set` block writes becomes a value, and counts where that value is printed. */
  function annotate(statements: JinjaNode[], writesToPrompt: boolean): void {
    for (const [index, statement] of statements.entries()) {
      const span = spans.pop();
      if (!span) throw new Error('A statement has no tag.');
      if (statement.type === 'If' && statement.test) conditions.set(statement.test, span);
      const passesOutputOn = writesToPrompt && (statement.type === 'If' || statement.type === 'For');
      for (const block of [statement.body, statement.alternate, statement.defaultBlock]) {
        if (block) annotate(block, passesOutputOn);
      }
      if (writesToPrompt && !WRITES_NOTHING.includes(statement.type)) {
        const output: OutputNode = { type: 'Output', statement, span };
        statements[index] = output;
      }
    }
  }

  annotate(tree.body, true);
  return { tree, conditions, names: namesIn(tokens) };
}

function namesIn(tokens: Token[]): Set<string> {
  const isName = ({ type }: Token, index: number): boolean =>
    type === 'Identifier' && !['Dot', 'Pipe'].includes(tokens[index - 1]?.type ?? '');
  return new Set(tokens.filter(isName).map(({ value }) => value));
}
