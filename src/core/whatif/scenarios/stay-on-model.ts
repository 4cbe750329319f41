import stableStringify from 'fast-json-stable-stringify';
import { scopeOf } from '../../cache/scope';
import type { PromptEdit } from '../../diff/changes';
import { isReply, sameContents } from '../../model/block';
import type { Turn } from '../../turns/turn';
import { changesFrom, onModelOf, rewriting, withPrompt, type Draft, type RequestRewrite } from '../draft';
import { patching, undone } from '../patches';
import type { Scenario } from '../scenario';
import { affectedTurns } from '../traffic';

export const stayOnModel: Scenario = {
  id: 'stay-on-model',
  title: 'Stay on the first model and host',
  treats: ({ cause, isAdvisory }) => (cause === 'model-changed' || cause === 'route-changed') && !isAdvisory,
  plan({ turns }, findings) {
    const affected = affectedTurns(findings);
    // A gateway that answers with another model is no choice of the agent's.
    const switches = new Set(
      turns.filter(
        ({ n, call, parent }) =>
          affected.has(n) && parent?.call.api === call.api && scopeOf(parent.call) !== scopeOf(call),
      ),
    );
    if (!switches.size) return null;
    return {
      assumes:
        'Each conversation keeps the model, parameters and system prompt that it had before the switch. That model ' +
        'gives replies of the same length at its own prices. Their quality is not measured.',
      stages: () => [keepThinking(switches), keepModel(switches)],
    };
  },
};

/** Thinking is bound to its model, so at a switch a client drops it or turns it into text. */
function keepThinking(switches: Set<Turn>): RequestRewrite {
  return patching((input, kept) => {
    if (!input.parent || !switches.has(input.turn)) return [];
    const { edits } = changesFrom(input.parent, input);
    const isOfReply = ({ row: { before, after } }: PromptEdit): boolean =>
      after ? isReply(after) : before?.content.kind === 'thinking';
    return undone(edits, edits.filter(isOfReply), kept);
  });
}

function keepModel(switches: Set<Turn>): RequestRewrite {
  const stayed = new Set<Draft>();
  return rewriting((draft, input) => {
    const { parent, prompt, turn } = draft;
    const isSwitch = switches.has(turn);
    if (!parent || !input.parent || !(isSwitch || stayed.has(input.parent))) return draft;
    stayed.add(input);
    // What changed with the model is taken back. What changed at any other time is a fault of its own.
    const before = input.parent.prompt;
    const hasValue = turn.faults.some(({ cause, layer }) => cause === 'dynamic-value' && layer === 'system');
    const keepsSystem = isSwitch ? !hasValue : sameContents(prompt.system, before.system);
    const keepsParams = isSwitch || stableStringify(prompt.params) === stableStringify(before.params);
    const { system } = keepsSystem ? parent.prompt : prompt;
    const { params } = keepsParams ? parent.prompt : prompt;
    return onModelOf(parent, withPrompt(draft, { system, params }));
  });
}
