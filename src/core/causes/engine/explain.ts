import { promptSize } from '../../cache/simulator';
import type { Fault } from '../../model/fault';
import type { Turn } from '../../turns/turn';
import { evicted } from '../evicted';
import { expired } from '../expired';
import { explain } from '../explain';
import { RANK, type MissContext } from '../miss-context';
import { paramsChanged } from '../params-changed';
import { replyAltered } from '../reply-altered';
import { unexplained } from '../unexplained';
import { hoistedSystem, partialRead, resizedPrompt, strippedReasoning } from './rewritten';

/** llama.cpp keeps the first checkpoint of a recurrent model 516 tokens before a prompt's end. */
const LEAST_ROLLBACK = 256;

/** Why a turn on an engine lost tokens: a change in the request, or else what the counts show. */
export function explainOnEngine(miss: MissContext, between: Turn[]): Fault[] {
  const { turn, earlier, read } = miss;
  if (turn.call.exchange.request.cache_prompt === false) return [CACHE_PROMPT_OFF];
  const ofRequest = explain(miss);
  const [first, ...hidden] = ofRequest;
  if (first && first.rank < RANK.behindText) return [withRollback(first, miss), ...hidden];
  // Without a read there is nothing to go by, and a log that lacks a layer cannot show that it stayed the same.
  if (!turn.call.usage || turn.prompt.missing.length) return ofRequest;

  const losesOnlyReply = read >= promptSize(earlier.cache) - turn.rules.slack;
  const likeliestFirst = [
    () => (losesOnlyReply ? replyAltered(miss) : []),
    () => hoistedSystem(miss),
    () => strippedReasoning(miss),
    () => paramsChanged(miss),
    () => resizedPrompt(miss),
    () => evicted(miss, between),
    () => partialRead(miss),
    () => expired(miss),
  ];
  for (const find of likeliestFirst) {
    const [fault] = find();
    if (fault) return [fault];
  }
  return unexplained(miss);
}

const CACHE_PROMPT_OFF: Fault = {
  cause: 'caching-off',
  key: 'cache_prompt',
  title: 'Caching turned off',
  message: 'The request sets cache_prompt to false, so the engine works through the whole prompt.',
  cure: 'Leave cache_prompt out of the request.',
  layer: 'params',
  param: 'cache_prompt',
  rank: RANK.unreachable,
};

/** Says why a read ends well before the mismatch. */
function withRollback(fault: Fault, { turn, read }: MissContext): Fault {
  const isRolledBack = fault.layer === 'messages' && read > 0 && turn.cache.matched - read >= LEAST_ROLLBACK;
  if (!isRolledBack) return fault;
  const message = `${fault.message} The read ends well before that, as on a recurrent or sliding-window model, which resumes only at a checkpoint.`;
  return { ...fault, message };
}
