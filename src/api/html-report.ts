import { createHash } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { plural } from '../core/base/format';
import { withoutText } from '../core/view/map-private';
import { mapReportOf, type MapReport } from '../core/view/map-report';
import { scopeTo } from '../core/view/scope';
import { OWNER_ONLY } from '../logs/store/files';
import type { LogOptions, SourceOptions } from './options';
import { openSession } from './session';
import { openSource } from './source';

export interface HtmlReportOptions extends LogOptions, SourceOptions {
  /** False leaves out all prompt text, also titles, excerpts, headings and the names of tools. */
  prompts?: boolean;
}

/** Writes the cache map and the findings of some logs as one page, which fetches nothing. */
export async function htmlReport(logs: string[], file: string, options: HtmlReportOptions = {}): Promise<void> {
  refuseOtherThanHtml(file);
  const session = await openSession(logs, options);
  if (session.turns().length === 0) throw new Error('The log has no turns, so there is nothing to draw.');
  const findings = session.findings();
  const project = await openSource(options);
  const places: MapReport['places'] = {};
  for (const finding of findings) {
    const place = finding.templateLine ?? project?.locate(finding)[0];
    if (place) places[finding.id] = `${basename(place.file)}:${place.line}`;
  }
  const title = logs.length > 1 ? plural(logs.length, 'log') : basename(logs[0] ?? '');
  const scope = scopeTo(null, session.turns(), findings);
  await writeReport(file, mapReportOf(session, scope, { title, hasText: options.prompts ?? true, places }));
}

/** @internal */
export async function writeReport(file: string, report: MapReport): Promise<void> {
  refuseOtherThanHtml(file);
  const page = await pageOf(report.hasText ? report : withoutText(report));
  await writeFile(file, page, { mode: OWNER_ONLY }).catch((error: NodeJS.ErrnoException) => {
    const reason = error.code === 'ENOENT' ? 'there is no such folder.' : error.message;
    throw new Error(`Cannot write ${file}: ${reason}`, { cause: error });
  });
}

/** `report --html a.jsonl b.jsonl` must not replace a log. */
function refuseOtherThanHtml(file: string): void {
  if (!/\.html?$/i.test(file))
    throw new Error(`The report needs a file name that ends in .html, and ${file} does not.`);
}

/** The log's text is in the page only as JSON, which the script draws as text nodes. Nothing else may run or load. */
async function pageOf(report: MapReport): Promise<string> {
  const bundled = (name: string): Promise<string> => readFile(new URL(`webview/${name}`, import.meta.url), 'utf8');
  const script = await bundled('report.js');
  const style = await bundled('report.css');
  const hash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const policy = `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; font-src data:; base-uri 'none'; form-action 'none'`;
  const notice = report.hasText
    ? 'This page holds prompts, tool results and replies.'
    : 'This page holds no prompt text.';
  return `<!doctype html>
<!-- ${notice} -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Cacheblame report</title>
<style>${style}</style>
</head>
<body>
<noscript>${notice} It needs JavaScript to draw the cache map, and fetches nothing.</noscript>
<div id="root"></div>
<script type="application/json" id="report">${JSON.stringify(report).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}
