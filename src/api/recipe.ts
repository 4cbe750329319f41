import type { Remedies } from '../source/site';
import { spelledUnder } from '../system/paths';
import { causeRules, frameworkRules, GENERAL_RULES, providerRules } from './briefing/rules';
import type { ProblemOptions } from './options';
import { chooseProblem, type ChosenProblem } from './problem';

/** How to fix one finding by hand. */
export interface Recipe {
  /** Why there is no edit, and the lines to add. It may quote the user's code. */
  advice: Remedies['advice'];
  /** In Markdown. The brief has the same. */
  rules: string[];
}

export async function recipe(logs: string[], options: ProblemOptions = {}): Promise<Recipe> {
  const problem = await chooseProblem(logs, options);
  return { advice: problem.remedies.advice, rules: rulesFor(problem) };
}

/** What a correct fix must respect, for the problem's cause, framework and provider. */
export function rulesFor({ finding, sites: [site], turns, project }: ChosenProblem): string[] {
  if (finding?.client) {
    return [
      `The requests come from ${finding.client}, whose code is not in this project. Change its settings, and no code.`,
    ];
  }
  const cause = finding?.cause ?? site?.cause ?? 'unexplained';
  const lastTurn = turns[(finding?.turns.at(-1) ?? 0) - 1];
  const places = [...(site ? [site, ...site.related] : []), ...(finding?.evidence.sentFrom ?? [])];
  const code = places.map(({ file }) => project.textOf(spelledUnder(project.root, file)) ?? '').join('\n');
  return [
    ...causeRules(cause, finding?.evidence),
    ...frameworkRules(cause, code),
    ...(lastTurn ? providerRules(cause, lastTurn) : []),
    ...GENERAL_RULES,
  ];
}
