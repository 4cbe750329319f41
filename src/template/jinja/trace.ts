// Runs a template, and records which tag wrote each piece of the text and which way each condition went.
import { Environment, Interpreter } from '@huggingface/jinja';
import { checkListLength, checkTextLength, LimitError } from '../limits';
import { globalsAt } from './globals';
import type { JinjaNode, OutputNode, JinjaProgram } from './program';
import type { TemplateSpan } from './spans';

type Value = ReturnType<Interpreter['evaluate']>;

export interface Trace {
  text: string;
  outputs: { start: number; end: number; span: TemplateSpan }[];
  decisions: Decision[];
}

export interface Decision {
  /** How much text had been written by then. */
  offset: number;
  span: TemplateSpan;
  isTaken: boolean;
}

export function run(program: JinjaProgram, variables: Record<string, unknown>, now: Date): Trace {
  const environment = new Environment();
  for (const [name, value] of Object.entries({ ...variables, ...globalsAt(now) })) {
    if (!environment.variables.has(name)) environment.set(name, value);
  }
  const tracer = new Tracer(environment, program);
  try {
    tracer.run(program.tree);
  } catch (error) {
    // The stack has run out, or a string has grown past what JavaScript can hold.
    if (error instanceof RangeError) throw new LimitError('it went too deep or grew too large', { cause: error });
    throw error;
  }
  return tracer.trace;
}

class Tracer extends Interpreter {
  readonly trace: Trace = { text: '', outputs: [], decisions: [] };

  constructor(
    environment: Environment,
    private readonly program: JinjaProgram,
  ) {
    super(environment);
  }

  override evaluate(node: JinjaNode | undefined, environment: Environment): Value {
    if (node?.type === 'Output') {
      const { statement, span } = node as OutputNode;
      this.write(this.evaluate(statement, environment), span);
      return super.evaluate(undefined, environment);
    }
    const isComparison = node?.operator?.value === '==' || node?.operator?.value === '!=';
    const value = isComparison ? this.compare(node, environment) : super.evaluate(node, environment);
    if (typeof value.value === 'string') checkTextLength(value.value.length);
    if (Array.isArray(value.value)) checkListLength(value.value.length);
    const span = node && this.program.conditions.get(node);
    if (span) this.trace.decisions.push({ offset: this.trace.text.length, span, isTaken: value.__bool__().value });
    return value;
  }

  /** Jinja compares lists and dictionaries by what they hold, and the library by identity. */
  private compare({ operator, left, right }: JinjaNode, environment: Environment): Value {
    const isEqual = areEqual(this.evaluate(left, environment).value, this.evaluate(right, environment).value);
    const answer = { type: 'Identifier', value: String(operator?.value === '==' ? isEqual : !isEqual) };
    return super.evaluate(answer, environment);
  }

  private write(value: Value, span: TemplateSpan): void {
    if (value.type === 'NullValue' || value.type === 'UndefinedValue') return;
    const start = this.trace.text.length;
    this.trace.text += value.toString();
    const end = this.trace.text.length;
    checkTextLength(end);
    if (end > start) this.trace.outputs.push({ start, end, span });
  }
}

function areEqual(a: unknown, b: unknown): boolean {
  if (Array.isArray(a) && Array.isArray(b)) {
    return a.length === b.length && a.every((item: Value, i) => areEqual(item.value, (b[i] as Value).value));
  }
  if (a instanceof Map && b instanceof Map) {
    const isInOther = ([key, item]: [string, Value]): boolean =>
      b.has(key) && areEqual(item.value, (b.get(key) as Value).value);
    return a.size === b.size && [...(a as Map<string, Value>)].every(isInOther);
  }
  return asNumberIfBoolean(a) === asNumberIfBoolean(b);
}

/** As in Python, true equals 1. */
function asNumberIfBoolean(value: unknown): unknown {
  return typeof value === 'boolean' ? Number(value) : value;
}
