import type { Finding } from '../core/findings/findings';
import type { Launch } from '../core/model/exchange';
import type { Turn } from '../core/turns/turn';
import { readExchanges } from '../logs/export';

/** How the program was started that sent the last turn of some logs. */
export async function launchOf(logs: string[]): Promise<Launch | null> {
  return (await readExchanges(logs)).exchanges.at(-1)?.launch ?? null;
}

/**
 * How the program was started that last showed a finding, or else that sent the last turn. The command comes from a
 * file, so show it to the user before it runs.
 */
export function launchIn(turns: Turn[], finding?: Finding): Launch | null {
  return turns[(finding?.turns.at(-1) ?? turns.length) - 1]?.call.exchange.launch ?? null;
}
