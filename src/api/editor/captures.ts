import { threadingOf } from '../../core/lineage/conversations';
import type { Launch, Source } from '../../core/model/exchange';
import { Session } from '../../core/session';
import { readExchanges } from '../../logs/export';
import type { StoredCapture } from '../../logs/store/files';

export interface CaptureSummary {
  /** The first question. Absent where the capture has no turn, or cannot be read. */
  question?: string;
  turns: number;
  /** The start of the first request, in epoch milliseconds. */
  time: number;
}

/** The log thread's calls that concern captures. */
export interface CaptureApi {
  summarise(capture: StoredCapture): Promise<CaptureSummary>;
  sentFrom(turn: number): Source | undefined;
  /** How the program was started that last showed a finding, or else that sent the last turn. */
  launch(finding?: string): Launch | null;
}

const summaries = new Map<string, { bytes: number; summary: CaptureSummary }>();

export async function summarise({ file, bytes, modified }: StoredCapture): Promise<CaptureSummary> {
  const known = summaries.get(file);
  if (known?.bytes === bytes) return known.summary;
  const { exchanges } = await readExchanges([file]).catch(() => ({ exchanges: [] }));
  const session = new Session({});
  for (const exchange of exchanges.slice(0, 1)) session.add(exchange);
  const [conversation] = threadingOf(session.turns()).conversations;
  const summary = { question: conversation?.title, turns: exchanges.length, time: exchanges[0]?.time ?? modified };
  summaries.set(file, { bytes, summary });
  return summary;
}
