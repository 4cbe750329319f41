import { once } from '../base/memoise';
import { agentsOf } from '../lineage/agents';
import type { Turn } from '../turns/turn';
import { headOf } from './rerun';
import { isTime, type Sentence } from './sentences';

/** A few words, such as `Current time:` or `It is now`. */
const LABEL = /^[^,;:|]{0,30}:?\W{0,4}$/;

/** What an agent has in its tools or system prompt on every request. */
export class StandingText {
  private readonly agents: Map<Turn, Turn[]>;

  constructor(turns: Turn[]) {
    this.agents = agentsOf(turns);
  }

  /** The turns of each agent. */
  turnsByAgent(): Turn[][] {
    return [...new Set(this.agents.values())];
  }

  /** Whether a turn's agent always says this very sentence. */
  hasWords({ words }: Sentence, turn: Turn): boolean {
    return sharedBy(this.agents.get(turn) ?? [turn]).words.has(words);
  }

  /** Whether it always says some version of it. */
  hasForm({ form }: Sentence, turn: Turn): boolean {
    return sharedBy(this.agents.get(turn) ?? [turn]).forms.has(form);
  }

  /** Whether it is a line that only carries a changing value, so that the words ahead of the value may be others. */
  mayBeRelabelled(sentence: Sentence, turn: Turn): boolean {
    const [value] = sentence.values;
    if (!value || !this.hasForm(sentence, turn)) return false;
    const isChanging = isTime(value) || !this.hasWords(sentence, turn);
    return isChanging && LABEL.test(sentence.text.slice(0, sentence.text.indexOf(value.text)));
  }
}

const sharedBy = once((agent: Turn[]): { words: Set<string>; forms: Set<string> } => {
  const byHead = new Map(agent.map(({ epoch, prompt }) => [`${epoch.tools} ${epoch.system}`, prompt]));
  const heads = [...byHead.values()].map(headOf);
  return {
    words: intersection(heads.map((head) => head.map(({ words }) => words))),
    forms: intersection(heads.map((head) => head.map(({ form }) => form))),
  };
});

function intersection([first = [], ...others]: string[][]): Set<string> {
  let shared = new Set(first);
  for (const other of others) shared = new Set(other.filter((item) => shared.has(item)));
  return shared;
}
