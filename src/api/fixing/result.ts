import type { Finding } from '../../core/findings/findings';
import type { CauseId } from '../../core/model/evidence';
import { withoutFiles, type Choice, type ListedChoice } from '../choice';
import type { EditDraft } from './draft';

/** What `fix` did about one finding. */
export interface FindingResult {
  id: string;
  cause: CauseId;
  title: string;
  /** It may be right to leave it. */
  isAdvisory: boolean;
  /** `untried`: an edit was applied with no trial. */
  status: 'fixed' | 'untried' | 'open';
  message: string;
  /** The id of the choice that was applied. */
  applied: string | null;
  choices: ListedChoice[];
}

/** @internal */
export interface Round {
  results: FindingResult[];
  /** All the edits that are kept. */
  draft: EditDraft;
}

/** @internal */
export function resultFor(
  { id, cause, title, isAdvisory }: Finding,
  result: Pick<FindingResult, 'status' | 'message'> & { applied?: string; choices?: Choice[] },
): FindingResult {
  const choices = (result.choices ?? []).map(withoutFiles);
  return {
    id,
    cause,
    title,
    isAdvisory,
    status: result.status,
    message: result.message,
    applied: result.applied ?? null,
    choices,
  };
}
