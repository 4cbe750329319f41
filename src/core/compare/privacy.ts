// Finds text that an edit leaks between conversations, as a reminder does that is kept in a shared variable.
import { isSameAgent } from '../lineage/purpose';
import { blocksOf } from '../model/prompt';
import { conversationsOf, distinctBlocks, sentencesSent, type Rerun } from '../reruns/rerun';
import { sentencesIn, type Sentence } from '../reruns/sentences';
import type { Turn } from '../turns/turn';

/**
 * The sentences that the first run kept to other conversations with the same agent, and that a conversation now gets.
 * Another agent, such as one that writes a title, may quote a conversation with all that it has gained.
 */
export function leakedText({ before, pairs }: Rerun): Sentence[] {
  const leaked: Sentence[] = [];
  for (const conversations of conversationsByAgent(before).filter(({ length }) => length > 1)) {
    const known = new Set(sentencesSent(conversations.flat()).map(({ words }) => words));
    for (const conversation of conversations) {
      const own = [...sentencesSent(conversation), ...sentencesIn(conversation.flatMap(({ call }) => call.reply()))];
      // Another version of its own sentence, such as a clock, is judged as a value.
      const ownForms = new Set(own.map(({ form }) => form));
      const repeats = conversation.map((turn) => pairs.get(turn)).filter((turn) => turn !== undefined);
      const added = sentencesIn(distinctBlocks(repeats, blocksOf)).filter(({ form }) => !ownForms.has(form));
      leaked.push(...added.filter(({ words, isHeading }) => known.has(words) && !isHeading));
    }
  }
  return leaked;
}

function conversationsByAgent(turns: Turn[]): Turn[][][] {
  const conversations = conversationsOf(turns);
  const agents = new Map<Turn, Turn[][]>();
  for (const opening of turns.filter(({ parent }) => !parent)) {
    const first = [...agents.keys()].find(({ prompt }) => isSameAgent(prompt, opening.prompt)) ?? opening;
    agents.set(first, [...(agents.get(first) ?? []), conversations.get(opening) ?? []]);
  }
  return [...agents.values()];
}
