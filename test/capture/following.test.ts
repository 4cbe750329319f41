import { appendFileSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { wholeRequest } from '../../src/core/model/exchange';
import { LogReader } from '../../src/logs/reader';
import { provider, proxy, REQUEST, send } from './harness';

test('the log reader follows a capture from its empty start, and past a line that a kill cut short', async () => {
  const { file, messages } = await proxy((await provider()).url);
  const turns = [];
  const errors = [];
  const sink = {
    exchange: (exchange) => turns.push(wholeRequest(exchange)),
    skipped: () => undefined,
    forget: () => undefined,
  };
  const reader = new LogReader([file], sink, { live: true });
  await reader.read();
  onTestFinished(reader.watch((error) => error && errors.push(error)));

  await send(messages);
  await vi.waitFor(() => expect(turns).toHaveLength(1), 10_000);
  appendFileSync(file, '{"id":"AAAA","value":{"content":[{"text":"cu');
  await send(messages);
  await vi.waitFor(() => expect(turns).toMatchObject([REQUEST, REQUEST]), 10_000);
  expect(errors).toEqual([]);
});
