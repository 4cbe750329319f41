import type { Turn } from '../turns/turn';
import type { Sentence } from './sentences';

/** A sentence of one request that the request which repeats it does not give the model as it was. */
export interface MissingText {
  /**
   * `absent`: no version of it is there. `history`: the same, for an earlier message. `stale`: the model's latest
   * version is not the current one. `withdrawn`: it no longer holds, and the model is not told. `coarser`: its clock
   * has lost the time of day, or the seconds. `edited`: a number that never changed has another value. `demoted`: a
   * standing rule has left the system prompt.
   */
  kind: 'absent' | 'history' | 'stale' | 'withdrawn' | 'coarser' | 'edited' | 'demoted';
  sentence: Sentence;
  /** The request of the earlier run. */
  turn: Turn;
}

/** A sentence of one request, whose repeat has it with other values. */
export interface OtherVersion {
  sentence: Sentence;
  turn: Turn;
  repeat: Turn;
  /** The sentences of the repeat that hold it: one, or several where a pointer stands for a value. */
  parts: Sentence[];
}
