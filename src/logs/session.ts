import type { PriceOverrides } from '../core/cache/prices';
import { Session } from '../core/session';
import { LogReader, type LogSink } from './reader';

/** Reads logs whole, into a session that is ready to be analysed. */
export async function readSession(paths: string[], prices: PriceOverrides): Promise<Session> {
  const session = new Session(prices);
  await new LogReader(paths, sinkOf(session)).read();
  return session;
}

export function sinkOf(session: Session): LogSink {
  return {
    exchange: (exchange) => session.add(exchange),
    skipped: (skipped) => session.skip(skipped),
    forget: (file) => session.forget(file),
  };
}
