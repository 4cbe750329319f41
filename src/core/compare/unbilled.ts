import { withoutBill } from '../apis/call';
import type { Session } from '../session';
import type { Turn } from '../turns/turn';

export function hasNoBills(session: Session): boolean {
  return session.turns().every(({ call }) => !call.usage);
}

/** A log's turns as they would be judged had the provider reported no usage. */
export function withoutBills(session: Session): Turn[] {
  const turns = session.turns();
  if (hasNoBills(session)) return turns;
  const analysis = session.blankAnalysis();
  for (const { call } of turns) analysis.add(withoutBill(call));
  return analysis.turns;
}
