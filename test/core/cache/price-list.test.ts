import { calcPrice, waitForUpdate } from '@pydantic/genai-prices';
import { expect, test } from 'vitest';
import { findModel, pricesAt } from '../../../src/core/cache/price-list/search';

const providers = await waitForUpdate();

function ours(name, soldBy, time) {
  const model = findModel(name, soldBy);
  return model && { id: model.id, prices: pricesAt(model, time) };
}

function library(name, { id, host }, time) {
  const options = { providerId: id, providerApiUrl: host && `https://${host}`, timestamp: new Date(time) };
  const found = calcPrice({}, name, options);
  return found ? { id: found.model.id, prices: found.model_price } : undefined;
}

const NOON = Date.UTC(2026, 11, 30, 12);

test('each listed model is found as the library finds it, also under a snapshot’s name', () => {
  const asked = providers.flatMap(({ id, models }) =>
    models.flatMap((model) => [
      [model.id, { id }],
      [`${model.id.toUpperCase()}-20260131`, { id }],
      [model.id.replace(/(20\d\d)-(\d\d)-(\d\d)/, '$1$2$3'), {}],
    ]),
  );
  const found = asked.map(([name, soldBy]) => ours(name, soldBy, NOON));
  expect(found.filter(Boolean).length).toBeGreaterThan(2000);
  expect(found).toEqual(asked.map(([name, soldBy]) => library(name, soldBy, NOON)));
});

test.each([
  ['claude-sonnet-4-5-20250929', 'api.anthropic.com', true],
  ['gpt-4o-20240513', 'api.openai.com', true],
  ['gpt-4.1', 'shop.openai.azure.com', true],
  ['gemini-2.5-pro', 'generativelanguage.googleapis.com', true],
  ['anthropic/claude-sonnet-4.5', 'openrouter.ai', true],
  ['gpt-4.1', 'gateway.example/https://api.openai.com', false],
  ['no-such-model', 'api.openai.com', false],
])('%s at %s', (name, host, isListed) => {
  const found = ours(name, { host }, NOON);
  expect(found).toEqual(library(name, { host }, NOON));
  expect(found !== undefined).toBe(isListed);
});

test('prices that change by date or by hour are those of the library, on both sides of each change', () => {
  const asked = [];
  for (const { id, models } of providers) {
    for (const model of models.filter(({ prices }) => Array.isArray(prices))) {
      for (const { constraint = {} } of model.prices) {
        const hours = [constraint.start_time, constraint.end_time].filter(Boolean).map((hour) => `2026-12-30T${hour}`);
        const changes = [constraint.start_date, ...hours].filter(Boolean).map(Date.parse);
        for (const time of changes) asked.push([model.id, { id }, time - 1], [model.id, { id }, time]);
      }
    }
  }
  expect(asked.length).toBeGreaterThan(100);
  expect(asked.map((one) => ours(...one))).toEqual(asked.map((one) => library(...one)));
});
