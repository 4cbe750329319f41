// The requests in the code that sent a finding's traffic.
import type { Evidence } from '../../core/model/evidence';
import type { Source } from '../../core/model/exchange';
import type { ModelRequest } from '../frameworks/framework';
import { isSender, requestAround, requestsOf } from '../prompt/requests';
import { requestsWith } from '../prompt/routes';
import { workspaceOf } from '../semantic/workspace';
import type { Node } from '../syntax/tree';

const THIRD_PARTY = /(^|\/)(_?vendor(ed)?|third_?party)\//;

/** Those that the capture recorded, or else those that the blamed code is part of. */
export function sendersOf(blamed: Node, evidence: Evidence | undefined): ModelRequest[] {
  const stacks = evidence?.repeats?.map(({ stack }) => stack) ?? [[]];
  return [...new Set(stacks.flatMap((stack) => sendersAt(stack, blamed, evidence)))];
}

/** The requests for one call stack. An SDK's or a framework's own call beats a wrapper that only looks like one. */
export function sendersAt(stack: Source[], blamed: Node, evidence: Evidence | undefined): ModelRequest[] {
  const isOwn = ({ node }: ModelRequest): boolean => !THIRD_PARTY.test(node.file.relativePath);
  const requests = requestsOf(workspaceOf(blamed.file)).filter(isOwn);
  const recorded = stack.flatMap((frame) =>
    requests.filter((request) => evidence && isSender(request, { ...evidence, sentFrom: [frame] })),
  );
  const sender = recorded.find(({ isGuessed }) => !isGuessed);
  if (sender) return [sender];

  const around = requestAround(blamed);
  const reached = (around ? [around] : requestsWith(blamed)).filter(isOwn);
  const known = reached.filter(({ isGuessed }) => !isGuessed);
  if (known.length) return known;
  return recorded.length ? recorded.slice(0, 1) : reached;
}
