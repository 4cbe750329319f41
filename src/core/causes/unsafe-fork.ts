import { list } from '../base/format';
import { asksForSummary, hasSimilarSystem, systemText } from '../lineage/purpose';
import { sameContents } from '../model/block';
import type { Fault } from '../model/fault';
import { RANK, type MissContext } from './miss-context';

/** So many characters of the fork's system prompt are kept, for blame to search the code for. */
const EVIDENCE_LENGTH = 2000;

/** A side task on the whole history, such as a summary, that brings a prefix of its own. */
export function unsafeFork({ turn, earlier }: MissContext): Fault[] {
  const before = earlier.prompt;
  const after = turn.prompt;
  if (!turn.parent) return [];
  const isToolless = before.tools.length > 0 && after.tools.length === 0;
  const hasOwnSystem = !hasSimilarSystem(before, after);
  if (!isToolless && !hasOwnSystem) return [];
  const isSummary = asksForSummary(after);
  const isNewTask = isSummary && !asksForSummary(before);
  // An agent that is handed the conversation by a tool call takes it over, and is no side task.
  const isHandoff = after.messages.last?.content.kind === 'result';
  const isFork = isNewTask ? isToolless || hasOwnSystem : isToolless && hasOwnSystem && !isHandoff;
  if (!isFork) return [];
  const differences = [
    ...(sameContents(before.system, after.system) ? [] : ['its own system prompt']),
    ...(sameContents(before.tools, after.tools) ? [] : [isToolless ? 'no tools' : 'other tools']),
    ...(before.model === after.model ? [] : ['another model']),
  ];
  const task = isSummary ? 'summary' : 'side';
  return [
    {
      cause: 'unsafe-fork',
      key: '',
      title: `${isSummary ? 'Summary' : 'Side'} request skipped the cache`,
      message: `This ${task} request resends the history of turn ${earlier.n} with ${list(differences)}, so it reads none of it from the cache.`,
      layer: 'system',
      change: hasOwnSystem
        ? { left: '', before: '', after: systemText(after).slice(0, EVIDENCE_LENGTH), right: '' }
        : undefined,
      rank: RANK.fork,
    },
  ];
}
