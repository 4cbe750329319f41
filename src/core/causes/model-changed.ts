import { excerpt } from '../base/format';
import type { Fault } from '../model/fault';
import { modelKey } from '../providers';
import { hadExpired, RANK, type MissContext } from './miss-context';

export function modelChanged(miss: MissContext): Fault[] {
  const { turn, earlier, changes } = miss;
  if (hadExpired(miss)) return [];
  const fault = (message: string, rank: number, cure?: string): Fault[] => [
    { cause: 'model-changed', key: '', title: 'Model switched', message, cure, layer: 'params', param: 'model', rank },
  ];
  const between = (from: string | null, to: string | null): string =>
    `from ${excerpt(from ?? '')} to ${excerpt(to ?? '')}`;
  const before = earlier.call;
  const after = turn.call;
  if (changes.params.some(({ name }) => name === 'model')) {
    return fault(
      `The model changed ${between(before.model, after.model)}, and each model has a cache of its own.`,
      RANK.model,
    );
  }
  if (before.served && after.served && modelKey(before.served) !== modelKey(after.served)) {
    return fault(
      `The same model was asked for, but the one that answered changed ${between(before.served, after.served)}.`,
      RANK.plausible,
      'Have the gateway or router keep a conversation on the model that it began with.',
    );
  }
  return after.diagnosis === 'model_changed'
    ? fault('The provider reports that the model changed.', RANK.plausible)
    : [];
}
