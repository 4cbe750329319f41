import type { Site } from '../../site';
import type { Node } from '../../syntax/node';
import type { Workspace } from '../../semantic/workspace';

/** The code at a site. For a placeholder in a template, that is the code that fills it. */
export function nodeOf(workspace: Workspace, site: Site): Node | undefined {
  const isPlaceholder = site.filler && site.file === site.hole?.file && site.start === site.hole.start;
  const span = isPlaceholder ? site.filler! : site;
  const file = workspace.file(span.file);
  return file?.grammar ? file.root.at(span.start, span.end) : undefined;
}
