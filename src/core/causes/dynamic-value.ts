import { capitalised } from '../base/format';
import type { Fault } from '../model/fault';
import {
  excerptsAtDifference,
  describeChange,
  labelOf,
  located,
  placeOf,
  rankOf,
  toolOf,
  type MissContext,
} from './miss-context';

export const BILLING_BLOCK = 'billing block';

const AS_FIRST_SENT =
  'Replay earlier messages as they were first sent, and put the fresh value after the history, in the newest user turn.';
const SAME_LINK = 'Replay the link as it was first sent, or send the bytes or an id of the file in its place.';

export function dynamicValue(miss: MissContext): Fault[] {
  return [...billingBlock(miss), ...changedValues(miss)];
}

function billingBlock(miss: MissContext): Fault[] {
  const edit = miss.changes.edits.find(({ nature }) => nature === 'billing-block');
  if (!edit) return [];
  return [
    {
      cause: 'dynamic-value',
      key: BILLING_BLOCK,
      title: "Claude Code's billing block",
      message: `The billing block that opens the system prompt changed: ${describeChange(edit)}. Anthropic's own API strips that block, but this host takes it as prompt.`,
      cure: 'Set CLAUDE_CODE_ATTRIBUTION_HEADER=0, so that Claude Code leaves the block out.',
      layer: 'system',
      rank: rankOf(edit, miss),
    },
  ];
}

function changedValues(miss: MissContext): Fault[] {
  return miss.changes.edits
    .filter(({ nature }) => nature === 'dynamic')
    .map((edit) => {
      const { valueKind = 'counter', change } = edit;
      const isInHistory = edit.row.layer === 'messages' && !toolOf(edit);
      const place = placeOf(edit);
      const cureInHistory = valueKind === 'signed link' ? SAME_LINK : AS_FIRST_SENT;
      const article = valueKind === 'id' ? 'An' : 'A';
      const [from, to] = excerptsAtDifference(change.before, change.after, 48);
      return {
        cause: 'dynamic-value',
        key: `${place.short} ${isInHistory ? valueKind : labelOf(edit)}`,
        title: `${capitalised(valueKind)} in ${place.short}`,
        message: `${article} ${valueKind} in ${place.long} changed from “${from}” to “${to}”.`,
        cure: isInHistory ? cureInHistory : undefined,
        ...located(edit, miss),
      };
    });
}
