import { dirname, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Finding } from '../core/findings';
import type { ReportedFinding } from '../core/report';
import { blame } from '../source/blame/blame';
import { Workspace } from '../source/semantic/workspace';

/** Adds to each finding the lines under `folder` that may have caused it, likeliest first. */
export async function locate(findings: Finding[], folder: string): Promise<ReportedFinding[]> {
  const root = resolve(folder);
  const workspace = await Workspace.open([root], { grammars: dirname(fileURLToPath(import.meta.url)) });
  return findings.map((finding) => {
    const lines = blame(workspace, finding.evidence).map(({ file, line }) => ({
      file: relative(root, file).replaceAll(sep, '/'),
      line,
    }));
    return { ...finding, locations: [...new Map(lines.map((one) => [`${one.file}:${one.line}`, one])).values()] };
  });
}
