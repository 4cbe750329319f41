import { thinkingCutoff } from '../cache/thinking';
import { capitalised } from '../format';
import { asArray, at } from '../json';
import { describeChange, isDiagnosed, located, placeOf, RANK, type Fault, type Scene } from './fault';
import { historyEdits } from './history';

const BASE = { cause: 'history-rewritten', layer: 'messages' } as const;

export function historyRewritten(scene: Scene): Fault[] {
  return [...byClient(scene), ...byProvider(scene)];
}

function byClient(scene: Scene): Fault[] {
  const [edit] = historyEdits(scene, 'rewritten');
  if (!edit) return [];
  const { before, after } = edit.row;
  const kind = (before ?? after)?.content.kind ?? '';
  let message = `${capitalised(placeOf(edit).long)} was sent differently this time: ${describeChange(edit)}.`;
  if (!before) message = `A block was put into the history at ${edit.leaf.path}: ${describeChange(edit)}.`;
  if (!after && kind === 'thinking') message = `The thinking block at ${edit.leaf.path} is no longer sent.`;
  return [{ ...BASE, key: kind, title: 'History rewritten', message, ...located(edit, scene) }];
}

function byProvider(scene: Scene): Fault[] {
  const { turn, earlier } = scene;
  const fault = (title: string, message: string, rank: number): Fault[] => [
    { ...BASE, key: title, title, message, rank },
  ];
  const cutoff = thinkingCutoff(turn.prompt, turn.rules);
  const wasKept = turn.prompt.messages.slice(
    thinkingCutoff(earlier.prompt, earlier.rules),
    Math.min(cutoff, turn.reach),
  );
  if (wasKept.some(({ content }) => content.kind === 'thinking')) {
    const message = `On ${turn.prompt.model ?? 'this model'}, a new user turn makes the provider drop earlier thinking blocks, which loses the history from the first of them.`;
    return fault('Thinking dropped by the provider', message, RANK.behindText - 1);
  }
  if (asArray(at(turn.call.exchange.response, 'context_management', 'applied_edits')).length) {
    return fault(
      'Context edited by the provider',
      'The provider applied context_management edits to the history.',
      RANK.plausible,
    );
  }
  if (isDiagnosed(scene, 'messages')) {
    const message =
      'The provider reports that earlier messages changed; this log does not hold them as they were sent.';
    return fault('History changed', message, RANK.behindText);
  }
  const isAsked = turn.prompt.messages.slice(turn.reach).some(({ content }) => content.role === 'user');
  const hasReasoning = earlier.prompt.messages.some(({ content }) => content.kind === 'thinking');
  const context =
    at(turn.call.exchange.request, 'reasoning', 'context') ??
    (turn.rules.provider === 'openai' && turn.rules.dropsReasoning && 'current_turn');
  if (!isAsked || !hasReasoning || context !== 'current_turn' || scene.read === 0) return [];
  const message =
    'A new user turn probably made the provider drop the earlier reasoning items, as reasoning.context is current_turn.';
  return fault('Reasoning dropped by the provider', message, RANK.plausible + 1);
}
