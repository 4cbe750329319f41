import type { Finding } from '../core/findings/findings';
import type { Launch } from '../core/model/exchange';
import type { Turn } from '../core/turns/turn';
import { openSession } from './session';

/**
 * How the program was started that last showed a finding, or else that sent the last turn. The command comes from a
 * file, so show it to the user before it runs.
 */
export async function launchOf(logs: string[], finding?: string): Promise<Launch | null> {
  const session = await openSession(logs);
  return launchIn(
    session.turns(),
    session.findings().find(({ id }) => id === finding),
  );
}

export function launchIn(turns: Turn[], finding?: Finding): Launch | null {
  return turns[(finding?.turns.at(-1) ?? turns.length) - 1]?.call.exchange.launch ?? null;
}
