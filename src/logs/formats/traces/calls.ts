import { usageIn } from '../../../core/apis/usage';
import { at } from '../../../core/base/json';
import type { Exchange, Skipped } from '../../../core/model/exchange';
import type { Format } from '../../decoding/format';
import type { Outbox } from '../../decoding/outbox';

/** A span, a run or an observation. Only some are model calls. */
export interface TraceStep {
  trace: string;
  id: string;
  parent?: string;
  call?: Exchange;
  /** It looks like a model call, but is of no known kind. This is said unless a call in or around it stands for it. */
  doubt?: Skipped;
}

interface Kept extends TraceStep {
  file: string;
  /** The id under which the call was handed over. */
  turn?: string;
}

/**
 * Finds the model calls in traces. A framework, an instrumentation and an SDK may each describe one call, in steps that
 * lie inside one another and come in any order and file. The innermost counts, and takes what it lacks from the others.
 */
export class TracedCalls implements Pick<Format, 'settle' | 'forget'> {
  private readonly traces = new Map<string, Map<string, Kept>>();
  private readonly changed = new Map<string, Outbox>();

  add(step: TraceStep, file: string, outbox: Outbox): void {
    const steps = this.traces.get(step.trace) ?? new Map<string, Kept>();
    this.traces.set(step.trace, steps.set(step.id, { ...step, file, turn: steps.get(step.id)?.turn }));
    this.changed.set(step.trace, outbox);
  }

  readonly settle = (): void => {
    for (const [trace, outbox] of this.changed) {
      const steps = this.traces.get(trace) ?? new Map<string, Kept>();
      handOver(steps, outbox);
      reportDoubts(steps, outbox);
    }
    this.changed.clear();
  };

  readonly forget = (file: string): void => {
    for (const steps of this.traces.values())
      for (const step of steps.values()) if (step.file === file) steps.delete(step.id);
  };
}

function handOver(steps: Map<string, Kept>, outbox: Outbox): void {
  const around = new Map(
    [...steps.values()].filter(({ call }) => call).map((step) => [step, callsAround(step, steps)]),
  );
  const outer = new Set([...around.values()].flat());
  const innermost = [...around].filter(([step]) => !outer.has(step));
  const inside = new Map<Kept, Kept[]>();
  for (const [step, wrappers] of innermost) {
    for (const wrapper of wrappers) {
      const inner = inside.get(wrapper) ?? [];
      inner.push(step);
      inside.set(wrapper, inner);
    }
  }
  for (const [step, wrappers] of innermost) {
    // A wrapper that came first was taken for the call, and is now replaced.
    const earlier = step.turn ? step : wrappers.find(({ turn }) => turn);
    const turn = earlier?.turn ?? `${step.trace}:${step.id}`;
    if (earlier) earlier.turn = undefined;
    step.turn = turn;
    // Around several calls that were answered, a wrapper holds their sums. Around retries it holds the one request.
    const own = wrappers.filter((wrapper) =>
      (inside.get(wrapper) ?? []).every((other) => other === step || hasFailed(other)),
    );
    const [first, ...others] = [step, ...own].flatMap(({ call }) => call ?? []);
    if (first) outbox.add({ ...others.reduce(merged, first), id: turn, isTraced: true });
  }
}

function reportDoubts(steps: Map<string, Kept>, outbox: Outbox): void {
  const all = [...steps.values()];
  if (!all.some(({ doubt }) => doubt)) return;
  const holdingCalls = new Set(all.filter(({ call }) => call).flatMap((step) => stepsAround(step, steps)));
  for (const step of all) {
    if (step.doubt && !holdingCalls.has(step) && callsAround(step, steps).length === 0) outbox.skip(step.doubt);
    step.doubt = undefined;
  }
}

function stepsAround(step: Kept, steps: Map<string, Kept>): Kept[] {
  const seen = new Set([step]);
  for (let next = steps.get(step.parent ?? ''); next && !seen.has(next); next = steps.get(next.parent ?? ''))
    seen.add(next);
  return [...seen].slice(1);
}

function callsAround(step: Kept, steps: Map<string, Kept>): Kept[] {
  return stepsAround(step, steps).filter(({ call }) => call);
}

function hasFailed({ call }: Kept): boolean {
  return Boolean(call?.response?.error);
}

function merged(inner: Exchange, outer: Exchange): Exchange {
  const lacks = ({ missing = [], lacksMarkers }: Exchange): number => missing.length + (lacksMarkers ? 0.5 : 0);
  const { url, request, missing, lacksMarkers } = lacks(outer) < lacks(inner) ? outer : inner;
  const response = !inner.response?.error && detailOf(outer) > detailOf(inner) ? outer.response : inner.response;
  return { ...inner, url, request, missing, lacksMarkers, response };
}

/** How much of the bill a call holds. */
function detailOf({ response = {} }: Exchange): number {
  const usage = usageIn(response);
  if (Object.keys(usage).length === 0) return 0;
  if (response.content ?? response.choices ?? response.output) return 3;
  return at(usage, 'prompt_tokens_details', 'cached_tokens') === undefined ? 1 : 2;
}
