// Shows a fix's edits in place, with the code around them.
import { relative } from 'node:path';
import type { Workspace } from '../source/semantic/workspace';
import type { Edit } from '../source/site';

export interface FilePreview {
  name: string;
  isNew: boolean;
  hunks: Hunk[];
}

export interface Hunk {
  line: number;
  parts: { kind: 'same' | 'added' | 'removed'; text: string }[];
}

/** How much of a long line is shown beside an edit. */
const MARGIN = 120;

export function previewOf(workspace: Workspace, edits: Edit[], root: string): FilePreview[] {
  return [...new Set(edits.map(({ file }) => file))].map((file) => {
    const own = edits.filter((edit) => edit.file === file);
    const text = workspace.text(file) ?? '';
    return {
      name: workspace.file(file)?.relativePath ?? relative(root, file),
      isNew: own.some(({ creates }) => creates),
      hunks: neighbours(text, own).map((group) => hunkOf(text, group)),
    };
  });
}

function neighbours(text: string, edits: Edit[]): Edit[][] {
  const groups: Edit[][] = [];
  for (const edit of edits) {
    const group = groups.at(-1);
    const between = text.slice(group?.at(-1)?.end, edit.start);
    if (group && (between.length < 2 * MARGIN || !between.includes('\n'))) group.push(edit);
    else groups.push([edit]);
  }
  return groups;
}

function hunkOf(text: string, edits: Edit[]): Hunk {
  const above = text.slice(0, edits[0]?.start).split('\n');
  const lead = above.at(-1) ?? '';
  const parts: Hunk['parts'] = [{ kind: 'same', text: lead.length > MARGIN ? `…${lead.slice(-MARGIN)}` : lead }];
  for (const [index, edit] of edits.entries()) {
    const next = edits[index + 1];
    const rest = next ? text.slice(edit.end, next.start) : text.slice(edit.end).replace(/\r?\n[^]*/, '');
    parts.push(
      { kind: 'removed', text: text.slice(edit.start, edit.end) },
      { kind: 'added', text: edit.text },
      { kind: 'same', text: !next && rest.length > MARGIN ? `${rest.slice(0, MARGIN)}…` : rest },
    );
  }
  return { line: above.length, parts: parts.filter((part) => part.text) };
}
