import { wholeRequest, type Exchange, type Skipped } from '../core/model/exchange';
import { LogReader } from './reader';
import { refuseHoles } from './refusals';

/** Characters that JSON leaves as they are and a terminal or a CI runner would act on. */
const UNSAFE = /[\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]|\[(?<=##(?:vso)?\[)/g;

/** Reads logs once. Gives the last version of each exchange, in order of request start. */
export async function readExchanges(
  paths: string[],
  format?: string,
): Promise<{ exchanges: Exchange[]; skipped: Skipped[] }> {
  const found = new Map<string | Exchange, Exchange>();
  let skipped: Skipped[] = [];
  await new LogReader(
    paths,
    {
      exchange: (exchange) => found.set(exchange.id ?? exchange, exchange),
      skipped: (skip) => skipped.push(skip),
      forget(file) {
        for (const [key, { source }] of found) if (source.file === file) found.delete(key);
        skipped = skipped.filter((skip) => skip.file !== file);
      },
    },
    { format, skipsRecords: true },
  ).read();

  if (found.size === 0) refuseHoles(skipped);

  // An exchange with no time stays behind the one before it.
  let time = 0;
  const timed: { exchange: Exchange; time: number }[] = [];
  for (const exchange of found.values()) {
    time = exchange.time ?? time;
    timed.push({ exchange, time });
  }
  return { exchanges: timed.sort((a, b) => a.time - b.time).map(({ exchange }) => exchange), skipped };
}

/** One line at a time: every line repeats the history, so together they can be far larger than the exchanges. */
export function* exchangeLogLines(exchanges: Iterable<Exchange>): Generator<string> {
  for (const exchange of exchanges) {
    const { url, headers, status, firstByteMs, durationMs, response } = exchange;
    const { sentFrom, stack, id, missing, lacksMarkers, isTraced, follows, opening, compacted } = exchange;
    const exact = exchange.time === undefined ? undefined : new Date(exchange.time).toJSON();
    const time = exchange.coarseTime ? exact?.replace('.000Z', 'Z') : exact;
    const fields = {
      time,
      url,
      headers,
      request: wholeRequest(exchange),
      status,
      firstByteMs,
      durationMs,
      response,
      costUsd: exchange.costUsd,
      sentFrom,
      stack,
      id,
      missing,
      lacksMarkers,
      isTraced,
      follows,
      opening,
      compacted,
    };
    yield `${JSON.stringify(fields).replace(UNSAFE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`)}\n`;
  }
}
