import { readFile } from 'node:fs/promises';
import { LogReader } from '../capture/logs/reader';
import { parseOverrides, type PriceOverrides } from '../core/cache/prices';
import { Session } from '../core/session';

/** Reads logs whole. `prices` names a JSON file of the user's own prices. */
export async function openSession(logs: string[], prices?: string): Promise<Session> {
  const session = new Session(prices ? await readPrices(prices) : {});
  await new LogReader(logs, {
    exchange: (exchange) => session.add(exchange),
    skipped: (skipped) => session.skip(skipped),
    forget: (file) => session.forget(file),
  }).read();
  return session;
}

async function readPrices(file: string): Promise<PriceOverrides> {
  try {
    return parseOverrides(JSON.parse(new TextDecoder().decode(await readFile(file))));
  } catch (error) {
    throw new Error(`Cannot use the prices in ${file}: ${(error as Error).message}`, { cause: error });
  }
}
