import type { PriceOverrides } from '../core/cache/prices';
import { Session } from '../core/session';
import { LogReader, type LogSink, type ReadOptions } from './reader';

/** Reads logs whole, into a session that is ready to be analysed. `launch` keeps only the run started then. */
export async function readSession(
  paths: string[],
  prices: PriceOverrides,
  launch?: number,
  options: Omit<ReadOptions, 'live'> = {},
): Promise<Session> {
  const session = new Session(prices);
  const exchange: LogSink['exchange'] = (one) => {
    if (launch === undefined || one.launch?.time === launch) session.add(one);
  };
  await new LogReader(paths, { ...sinkOf(session), exchange }, options).read();
  return session;
}

export function sinkOf(session: Session): LogSink {
  return {
    exchange: (exchange) => session.add(exchange),
    skipped: (skipped) => session.skip(skipped),
    forget: (file) => session.forget(file),
  };
}
