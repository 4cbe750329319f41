// The package's library. docs/library.md describes it.
export type { Comparison } from '../core/compare/comparison';
export type { CauseId } from '../core/model/evidence';
export { CannotTry } from '../trial/cannot-try';
export type { TrialPlan } from '../trial/plan';
export { brief, type BriefOptions } from './brief';
export { check, type Check, type CheckOptions } from './check';
export { compare, type RunLog } from './compare';
export { diff, type Diff, type DiffOptions } from './diff';
export { edits, type Edits } from './edit';
export { fix, type FixOptions, type FixReport } from './fix';
export { htmlReport, type HtmlReportOptions } from './html-report';
export { lint, type LintFinding, type LintOptions, type LintReport } from './lint';
export type { LogOptions, ProblemOptions, SourceOptions } from './options';
export { parts, type PartsOptions, type PartsReport } from './parts';
export { report, type PublicFinding as Finding, type Report } from './report';
export { template, type TemplateReport } from './template';
export { verify, type Verification, type VerifyOptions } from './verify';
export { whatIf, type WhatIfReport } from './whatif';
