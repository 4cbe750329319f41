import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { ProblemOptions } from '../../api/options';
import { count, plural } from '../../core/base/format';
import type { Outcome } from '../../core/model/outcome';
import { describeWaste } from '../../core/view/labels';
import type { SourceMark, Summary } from '../../api/editor/protocol';
import { workspaceFolders } from '../log-commands';
import type { FixResult, Heading } from '../messages';
import { prices } from '../open-log';
import { unsavedTexts } from '../unsaved';
import type { Services } from './services';
import { givenFor } from './trial-inputs';

/** A finding's id, or a marked line. With neither, the costliest finding that is open. */
export type CommandTarget = string | SourceMark | undefined;

/** One finding, from traffic, from lint or from both, and how to name it to the API. */
export interface Subject {
  finding: Summary['findings'][number] | undefined;
  mark: SourceMark | undefined;
  /** Empty where only lint sees it. */
  logs: string[];
  options: ProblemOptions & { source: string };
  /** False where no folder is open. */
  hasSource: boolean;
  /** The files that the finding is known to run through. */
  files: string[];
}

export async function subjectOf({ context, log, code }: Services, target: CommandTarget): Promise<Subject> {
  await code.settle();
  const costliest = log.summary?.findings.find(({ fixed }) => !fixed) ?? log.summary?.findings[0];
  const finding = code.finding(typeof target === 'object' ? target.finding : (target ?? costliest?.id));
  const mark = typeof target === 'object' ? target : finding && code.marks.blamed[finding.id]?.mark;
  if (!finding && !mark) throw new Error('Open a log or a capture that has a finding first.');

  const sites = mark ? [mark.site, ...mark.site.related] : [];
  const files = [...sites, ...(finding?.evidence.sentFrom ?? [])].map(({ file }) => file);
  const holders = files.map((file) => vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file))?.uri.fsPath);
  const folder = log.source?.roots?.[0] ?? holders.find(Boolean) ?? workspaceFolders()[0];
  // With no folder open, the API must not read the one that the editor was started in.
  const source = folder ?? context.asAbsolutePath('media');
  const options = {
    source,
    unsaved: unsavedTexts(source),
    prices: prices(),
    finding: finding?.id,
    at: finding ? undefined : mark && { file: mark.file, line: mark.site.line },
  };
  return {
    finding,
    mark,
    logs: finding ? await log.worker.call('paths') : [],
    options,
    hasSource: folder !== undefined,
    files,
  };
}

export function headingOf({ log }: Services, { finding, mark }: Subject): Heading {
  const place = mark ? `${basename(mark.file)}:${mark.site.line}` : null;
  if (!finding || !log.summary) {
    return { title: 'Choose a fix', place, facts: mark ? [mark.site.message] : [], sidebar: null };
  }
  const { title, turnCount, hidden, basis } = finding;
  const tokens = finding.lost + finding.unreadWrite;
  const turns = `${count(turnCount)} of ${plural(log.summary.totals.turns, 'turn')}`;
  const cost =
    hidden || !tokens ? 'no cost yet' : `${basis === 'billed' ? '' : 'about '}${describeWaste(finding)} wasted`;
  return { title, place, facts: [turns, cost], sidebar: log.summary.shown.totals };
}

/** What to keep of a trial. */
export function resultOf(subject: Subject, { state, before, after, otherFindings }: Outcome): FixResult {
  if (state !== 'proven' && state !== 'proven-with-loss') return { state: 'failed' };
  return {
    state: 'proven',
    losesText: state === 'proven-with-loss',
    hitRateBefore: before.hitRate,
    hitRateAfter: after.hitRate,
    otherCauses: otherFindings.map(({ cause }) => cause),
    inputs: givenFor(subject),
  };
}
