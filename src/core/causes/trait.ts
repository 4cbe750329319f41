import type { Fault } from '../model/fault';

/** Something that is true of a request, and may be why it missed. */
export interface Trait {
  /** Follows "19 of 27 such misses", and is equal for all requests that have the trait. */
  what: string;
  /** It is known to lose a cache at some providers, so one miss is enough to name it. */
  isSuspect?: boolean;
  /** What the pattern probably means, as a sentence. */
  meaning?: string;
  cure?: string;
  /** The cause that it stands for. Without one, the miss stays unexplained. */
  fault?: Pick<Fault, 'cause' | 'key' | 'title' | 'layer' | 'param' | 'isAdvisory'>;
}
