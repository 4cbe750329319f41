// A reminder that is kept in the wrong place reaches the wrong user.
import { blocksOf } from '../model/prompt';
import { conversationsOf, distinctBlocks, sentencesSent, type Rerun } from '../reruns/rerun';
import { sentencesIn, subtract, type Sentence } from '../reruns/sentences';

/** The sentences that the first run kept to other conversations, and that a conversation now gets. */
export function leakedText({ before, pairs }: Rerun): Sentence[] {
  const conversations = new Set(conversationsOf(before).values());
  if (conversations.size < 2) return [];
  const known = new Set(sentencesSent(before).map(({ words }) => words));
  const leaked: Sentence[] = [];
  for (const conversation of conversations) {
    const replies = sentencesIn(conversation.flatMap(({ call }) => call.reply()));
    const own = [...sentencesSent(conversation), ...replies];
    const ownForms = new Set(own.map(({ form }) => form));
    const repeats = conversation.map((turn) => pairs.get(turn)).filter((turn) => turn !== undefined);
    const added = subtract(sentencesIn(distinctBlocks(repeats, blocksOf)), own);
    // Another version of its own sentence, such as a clock, is judged as a value.
    leaked.push(...added.filter(({ words, form, isHeading }) => known.has(words) && !ownForms.has(form) && !isHeading));
  }
  return leaked;
}
