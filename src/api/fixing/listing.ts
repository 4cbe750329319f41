// The choices for one finding, as the user sees them.
import type { Finding } from '../../core/findings/findings';
import type { Session } from '../../core/session';
import { predictedSaving } from '../../core/whatif/predicted-saving';
import type { Fix } from '../../source/site';
import type { Choice } from '../choice';
import type { EditDraft, Drafts } from './draft';
import { pays, type Attempt } from './search';

/** A larger edit is recommended only if it saves this much more of the input's cost. */
const WORTH_MORE_LINES = 0.05;
/** An edit that is longer than another by at most this share, or these lines, counts as equally small. */
const SAME_SIZE = { share: 0.25, lines: 2 };

export class ChoiceList {
  private rows: Choice[] = [];

  constructor(
    private readonly drafts: Drafts,
    private readonly base: EditDraft,
    private readonly traffic: { session: Session; finding: Finding } | undefined,
  ) {}

  /** Rows never change places, so a fix that is listed already only gets its new diff. */
  offer(fixes: Fix[]): void {
    for (const fix of fixes) {
      const row: Choice = {
        id: fix.id,
        finding: this.traffic?.finding.id ?? '',
        title: fix.title,
        note: fix.note,
        loss: fix.loss?.message ?? null,
        ...this.drafts.changes(this.base, this.drafts.withFix(this.base, fix)),
        predictedSaving: this.traffic
          ? predictedSaving(this.traffic.session, [{ finding: this.traffic.finding, fix }])
          : null,
        state: 'not-tried',
        outcome: null,
        isRecommended: false,
      };
      if (this.rows.some(({ id }) => id === fix.id)) this.update(fix.id, row);
      else this.rows.push(row);
    }
  }

  update(id: string, change: Partial<Choice>): void {
    this.rows = this.rows.map((row) => (row.id === id ? { ...row, ...change } : row));
  }

  record(id: string, { draft, outcome }: Attempt): void {
    const fixes = draft.fixes.slice(this.base.fixes.length);
    this.update(id, {
      title: fixes.map(({ title }) => title).join(' + '),
      note: fixes.map(({ note }) => note).join(' '),
      ...this.drafts.changes(this.base, draft),
      state: outcome.state,
      outcome,
    });
  }

  /** Whether what-if expects one choice to save enough more than another to be recommended over it. */
  mayOutdo(id: string, otherId: string): boolean {
    const predicted = (wanted: string): number | undefined =>
      this.rows.find((row) => row.id === wanted)?.predictedSaving ?? undefined;
    const own = predicted(id);
    const other = predicted(otherId);
    return own === undefined || other === undefined || own - other >= WORTH_MORE_LINES;
  }

  choices(): Choice[] {
    const best = recommended(this.rows);
    return this.rows.map((row) => ({ ...row, isRecommended: row === best }));
  }
}

function recommended(choices: Choice[]): Choice | undefined {
  const proven = choices.filter(({ outcome, loss }) => outcome && pays(outcome) && loss === null);
  const savingOf = ({ outcome }: Choice): number => outcome?.saving ?? 0;
  const mostSaving = Math.max(...proven.map(savingOf));
  const good = proven.filter((choice) => mostSaving - savingOf(choice) < WORTH_MORE_LINES);
  // The choices are in order of preference, which counts for more than a few lines.
  const fewestLines = Math.min(...good.map(({ addedLines }) => addedLines));
  return good.find(
    ({ addedLines }) => addedLines - fewestLines <= Math.max(SAME_SIZE.share * fewestLines, SAME_SIZE.lines),
  );
}
