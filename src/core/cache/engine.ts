// How an engine's cache differs from a provider's: the system prompt comes before the tools, and the reply is cached too.
import { headLength } from '../model/prompt';
import type { CacheRequest, CacheSimulator, Simulation } from './simulator';
import type { Sizes } from './sizes';

/** Most chat templates print the system prompt first. The sizes that this gives count the tools first, as all do. */
export function runSystemFirst(simulator: CacheSimulator, request: CacheRequest): Simulation {
  const { prompt, sizes } = request;
  const { tools, system } = prompt;
  const simulation = simulator.run({
    ...request,
    prompt: { ...prompt, tools: system, system: tools },
    sizes: sizes && new SwappedSizes(sizes, tools.length, system.length),
  });
  const isHeadRepeated = simulation.lastRepeated >= headLength(prompt) - 1;
  return {
    ...simulation,
    sizes: new SwappedSizes(simulation.sizes, system.length, tools.length),
    predictedSizes: new SwappedSizes(simulation.predictedSizes, system.length, tools.length),
    lastRepeated: isHeadRepeated ? simulation.lastRepeated : -1,
  };
}

/** The simulation of a request that also reads some tokens of its parent's reply. */
export function withReply(simulation: Simulation, tokens: number, step: number): Simulation {
  const matched = simulation.matched + tokens;
  return { ...simulation, matched, predictedRead: Math.floor(Math.round(matched) / step) * step };
}

/** The sizes of a prompt whose `first` blocks have changed places with the `second` blocks after them. */
class SwappedSizes implements Sizes {
  readonly length: number;

  constructor(
    private readonly sizes: Sizes,
    private readonly first: number,
    private readonly second: number,
  ) {
    this.length = sizes.length;
  }

  upTo(index: number): number {
    const { sizes, first, second } = this;
    const headEnd = first + second - 1;
    if (index < 0 || index >= headEnd) return sizes.upTo(index);
    const firstSize = sizes.upTo(first - 1);
    if (index < second) return sizes.upTo(first + index) - firstSize;
    return sizes.upTo(headEnd) - firstSize + sizes.upTo(index - second);
  }
}
