import type { Workspace } from '../semantic/workspace';
import type { Site, Span } from '../site';
import type { Node } from '../syntax/tree';

/** The code at a site. For a placeholder in a template, that is the code that fills it. */
export function nodeOf(workspace: Workspace, site: Pick<Site, keyof Span | 'hole' | 'filler'>): Node | undefined {
  const isPlaceholder = site.file === site.hole?.file && site.start === site.hole.start;
  return nodeAt(workspace, (isPlaceholder && site.filler) || site);
}

/** Undefined in a template file. */
export function nodeAt(workspace: Workspace, { file, start, end }: Span): Node | undefined {
  const source = workspace.file(file);
  return source?.grammar ? source.root.at(start, end) : undefined;
}
