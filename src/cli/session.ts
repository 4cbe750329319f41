import { readFile } from 'node:fs/promises';
import { readSession } from '../logs/session';
import { parseOverrides, type PriceOverrides } from '../core/cache/prices';
import type { Session } from '../core/session';

/** Reads logs whole. `prices` names a JSON file of the user's own prices. */
export async function openSession(logs: string[], prices?: string): Promise<Session> {
  return readSession(logs, prices ? await readPrices(prices) : {});
}

async function readPrices(file: string): Promise<PriceOverrides> {
  try {
    return parseOverrides(JSON.parse(new TextDecoder().decode(await readFile(file))));
  } catch (error) {
    throw new Error(`Cannot use the prices in ${file}: ${(error as Error).message}`, { cause: error });
  }
}
