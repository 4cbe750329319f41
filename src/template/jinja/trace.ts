// Runs a template, and records which tag wrote each piece of the text and which way each condition went.
import { Environment, Interpreter } from '@huggingface/jinja';
import { checkListLength, checkTextLength } from '../limits';
import { globalsAt } from './globals';
import type { Node, OutputNode, Program } from './program';
import type { Span } from './spans';

type Value = ReturnType<Interpreter['evaluate']>;

export interface Trace {
  text: string;
  outputs: { start: number; end: number; span: Span }[];
  decisions: Decision[];
}

export interface Decision {
  /** How much text had been written by then. */
  offset: number;
  span: Span;
  isTaken: boolean;
}

export function run(program: Program, variables: Record<string, unknown>, now: Date): Trace {
  const environment = new Environment();
  for (const [name, value] of Object.entries({ ...variables, ...globalsAt(now) })) {
    if (!environment.variables.has(name)) environment.set(name, value);
  }
  const tracer = new Tracer(environment, program);
  tracer.run(program.tree);
  return tracer.trace;
}

class Tracer extends Interpreter {
  readonly trace: Trace = { text: '', outputs: [], decisions: [] };

  constructor(
    environment: Environment,
    private readonly program: Program,
  ) {
    super(environment);
  }

  override evaluate(node: Node | undefined, environment: Environment): Value {
    if (node?.type === 'Output') {
      const { statement, span } = node as OutputNode;
      this.write(this.evaluate(statement, environment), span);
      return super.evaluate(undefined, environment);
    }
    const value = super.evaluate(node, environment);
    if (typeof value.value === 'string') checkTextLength(value.value.length);
    if (Array.isArray(value.value)) checkListLength(value.value.length);
    const span = node && this.program.conditions.get(node);
    if (span) this.trace.decisions.push({ offset: this.trace.text.length, span, isTaken: value.__bool__().value });
    return value;
  }

  private write(value: Value, span: Span): void {
    if (value.type === 'NullValue' || value.type === 'UndefinedValue') return;
    const start = this.trace.text.length;
    this.trace.text += value.toString();
    const end = this.trace.text.length;
    checkTextLength(end);
    if (end > start) this.trace.outputs.push({ start, end, span });
  }
}
