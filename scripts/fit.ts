// Fits the weights of src/core/cache/estimate.ts to billed prompt sizes on half of the logs, and tests them on the rest.
// usage: npm run fit -- LOG...
import { basename } from 'node:path';
import { digest } from '../src/core/base/digest';
import { estimateBlocks, estimateOverhead, FEATURES, formatTokens, measure } from '../src/core/cache/estimate';
import { blocksOf } from '../src/core/model/prompt';
import { readSession } from '../src/logs/session';

/** Where the data says little about a weight, it stays near this. */
const PRIOR = [1, 1, 10, 15, 3, 100, 5];
const PULL = 0.002;
const LEAST_TOKENS = 1000;
const FULL_SAY = 10_000;

const samples = [];
for (const file of process.argv.slice(2)) {
  const turns = (await readSession([file], {})).turns();
  for (const { prompt, rules, call } of turns) {
    const blocks = blocksOf(prompt);
    const isOwn = ['anthropic', 'openai', 'google'].includes(rules.provider ?? '');
    if (!call.usage || call.usage.multiPass || !isOwn || blocks.some(({ content }) => content.kind === 'gap')) continue;
    const sum = (name) => blocks.reduce((total, { content }) => total + measure(content)[name], 0);
    const once = { request: 1, preamble: Number(prompt.tools.length > 0), schema: formatTokens(prompt) };
    samples.push({
      tokenizer: rules.tokenizer,
      isHeldOut: parseInt(digest(basename(file)).slice(0, 2), 16) % 2 === 1,
      share: 1 / turns.length,
      features: FEATURES.map((name) => (once[name] ?? 0) + sum(name)),
      shipped: estimateBlocks(blocks, rules.tokenizer) + estimateOverhead(prompt, rules.tokenizer),
      billed: call.usage.prompt,
    });
  }
}

for (const tokenizer of new Set(samples.map((sample) => sample.tokenizer))) {
  const own = samples.filter((sample) => sample.tokenizer === tokenizer);
  const weights = fit(own.filter(({ isHeldOut }) => !isHeldOut));
  const tested = own.filter(({ isHeldOut, billed }) => isHeldOut && billed >= LEAST_TOKENS);
  const error = (estimate, share) => {
    const errors = tested.map((sample) => Math.abs(estimate(sample) / sample.billed - 1)).sort((a, b) => a - b);
    return `${(100 * errors[Math.floor(errors.length * share)]).toFixed(1)}%`;
  };
  const shipped = (sample) => sample.shipped;
  console.log(
    `${tokenizer}: ${JSON.stringify(Object.fromEntries(FEATURES.map((name, i) => [name, Number(weights[i].toPrecision(3))])))}`,
  );
  console.log(
    `  ${tested.length} held-out prompts: median error ${error((sample) => dot(sample.features, weights), 0.5)} with these weights`,
  );
  console.log(
    `  with the weights in the source: median ${error(shipped, 0.5)}, 90th percentile ${error(shipped, 0.9)}`,
  );
}

function dot(features, weights) {
  return features.reduce((sum, value, i) => sum + value * weights[i], 0);
}

/** Least absolute relative error with no negative weight, by reweighted coordinate descent. Small prompts count less. */
function fit(data) {
  const weights = [...PRIOR];
  for (let round = 0; round < 2000; round++) {
    weights.forEach((weight, i) => {
      let [pull, mass] = [PULL / PRIOR[i], PULL / PRIOR[i] ** 2];
      for (const { features, billed, share } of data) {
        const rest = dot(features, weights) - billed;
        const say = (share * Math.min(1, billed / FULL_SAY)) / billed ** 2 / Math.max(0.01, Math.abs(rest) / billed);
        pull += say * features[i] * (features[i] * weight - rest);
        mass += say * features[i] ** 2;
      }
      weights[i] = Math.max(0, pull / mass);
    });
  }
  return weights;
}
