// Recognises an earlier fix: the text that it has tagged, and the requests whose helper moves that into a reminder.
import { firstForward } from '../flow/forward';
import { hookedAt, type ModelRequest } from '../frameworks/framework';
import { isHelperFunction } from '../frameworks/imports';
import { workspaceOf, type Workspace } from '../semantic/workspace';
import type { Site, Span } from '../site';
import { isTagged } from '../syntax/tags';
import type { Node } from '../syntax/tree';
import { isConversation } from './conversation';
import { placeholdersFor } from './placeholders';
import { requestAround } from './requests';
import { promptsWith } from './routes';
import { nodeOf } from './sites';

/** The helper's functions that are attached to a request. */
export function helpersIn({ node, options, helperSetup }: ModelRequest): Node[] {
  const how = helperSetup?.();
  const code = typeof how === 'object' ? [hookedAt(how.hook), node, ...options.values()] : [];
  return code.flatMap((each) => each.all('name')).filter((name) => name.text !== 'reminder' && isHelperFunction(name));
}

/** Whether tagged text that reaches this place is known or taken to be moved to a reminder before it is sent. */
export function movesTaggedText(node: Node): boolean {
  if (!workspaceOf(node.file).helperFiles().length) return false;
  const request = requestAround(node);
  const takesHelper = request !== undefined && typeof request.helperSetup?.() === 'object';
  return !takesHelper || !isConversation(request) || helpersIn(request).length > 0;
}

/** Whether the value of a site only reaches the prompt between tags. */
export function isInTags(workspace: Workspace, site: Pick<Site, 'file' | 'start' | 'end' | 'hole'>): boolean {
  const { file: path, start, end } = site.hole ?? site;
  const file = workspace.file(path);
  if (!file || !workspace.helperFiles().length) return false;
  if (isTagged({ file, start, end })) return true;
  return file.grammar !== undefined && firstForward(file.root.at(start, end), entersTags).length > 0;
}

/** A template may be loaded in a way that hides it from the trace. The name of its placeholder still ties the two. */
function entersTags(value: Node): boolean {
  if (isTagged(value)) return true;
  const placeholders = placeholdersFor(value);
  return placeholders.length > 0 && placeholders.every(isTagged);
}

/** Whether a fix has moved the value of a site out of the prompt. */
export function isMovedToReminder(workspace: Workspace, site: Pick<Site, keyof Span | 'hole' | 'filler'>): boolean {
  if (!isInTags(workspace, site)) return false;
  const node = nodeOf(workspace, site);
  return !node || promptsWith(node).every((sink) => movesTaggedText(sink.node));
}
