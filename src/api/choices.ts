// The edits for one finding: listed, or tried side by side. Nothing here writes a file.
import type { Remedies, Span } from '../source/site';
import { CannotTry } from '../trial/cannot-try';
import type { TrialOptions } from '../trial/options';
import type { TrialPlan } from '../trial/plan';
import type { Choice } from './choice';
import { candidatesAt, candidatesFor } from './fixing/candidates';
import { Drafts, NO_EDITS } from './fixing/draft';
import { ChoiceList } from './fixing/listing';
import { pays } from './fixing/search';
import { prepareSearch, type PreparedSearch } from './fixing/setup';
import { sourceFolder } from './fixing/subject';
import type { ProblemOptions } from './options';
import { chooseProblem } from './problem';

export interface ChoiceOptions extends ProblemOptions, TrialOptions {
  /** The ids of the choices to try. By default all. */
  edits?: string[];
  /** @internal The request that the user has pointed at. */
  call?: Span;
  /** Gets the list each time that a choice's state changes. */
  onProgress?: (choices: Choice[]) => void;
}

export interface Choices {
  /** In order of preference. */
  choices: Choice[];
  /** Where there is no edit: why not, and what to do. */
  advice: Remedies['advice'] | null;
}

export const NOT_IN_CONTROL =
  'A replay of the present code does not show this finding. It may be fixed already: cacheblame verify tells.';

/** Lists the edits for one finding. It runs nothing. */
export async function choices(logs: string[], options: ChoiceOptions = {}): Promise<Choices> {
  const { project, session, finding, sites } = await chooseProblem(logs, options);
  const { workspace } = project;
  const [site] = sites;
  let found: Remedies = { fixes: [] };
  if (finding) found = candidatesFor(workspace, finding, options);
  else if (site) found = candidatesAt(workspace, site, undefined, options);
  const { fixes, advice } = found;
  const list = new ChoiceList(new Drafts(project), NO_EDITS, session && finding && { session, finding });
  list.offer(
    fixes.filter(({ edits }) => edits.every(({ file, creates }) => creates ?? project.textOf(file) !== undefined)),
  );
  return { choices: list.choices(), advice: advice ?? (finding && !fixes.length ? { reason: finding.cure } : null) };
}

/** What `tryChoices` would run. It runs nothing. */
export async function trialPlan(logs: string[], options: ChoiceOptions = {}): Promise<TrialPlan> {
  return (await prepare(logs, options)).plan;
}

/** Runs the program with each edit for one finding. Rejects with `CannotTry` if it cannot. */
export async function tryChoices(logs: string[], options: ChoiceOptions = {}): Promise<Choice[]> {
  const { session, findings, drafts, withSearch } = await prepare(logs, options);
  const [finding] = findings;
  const list = new ChoiceList(drafts, NO_EDITS, { session, finding });
  const isWanted = ({ id }: { id: string }): boolean => options.edits?.includes(id) ?? true;
  function setState(ids: string[], state: Choice['state']): void {
    for (const id of ids) list.update(id, { state });
    options.onProgress?.(list.choices());
  }
  const waiting = (): string[] =>
    list
      .choices()
      .filter((choice) => isWanted(choice) && !choice.outcome)
      .map(({ id }) => id);

  list.offer(drafts.candidates(NO_EDITS, finding, options).fixes);
  await withSearch(async (search) => {
    setState(waiting(), 'waiting');
    const control = await search.control();
    if (!(await search.confirm(control, finding))) throw new CannotTry(NOT_IN_CONTROL);
    const { fixes } = await search.candidates(NO_EDITS, finding, options);
    list.offer(fixes);
    setState(waiting(), 'waiting');
    for (const fix of fixes.filter(isWanted)) {
      setState([fix.id], 'running');
      const attempt = await search.attempt(control, finding, fix);
      if (attempt) list.record(fix.id, pays(attempt.outcome) ? await search.checked(attempt) : attempt);
      setState(attempt ? [] : [fix.id], 'not-tried');
    }
  });
  setState(waiting(), 'not-tried');
  return list.choices();
}

async function prepare(logs: string[], options: ChoiceOptions): Promise<PreparedSearch> {
  const { project, session, finding } = await chooseProblem(logs, { ...options, source: sourceFolder(options) });
  if (!session || !finding) throw new CannotTry('A trial needs a capture that shows the finding.');
  return prepareSearch(new Drafts(project), session, [finding], options);
}
