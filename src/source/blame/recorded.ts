// The calls that a capture recorded, as places in the workspace.
import type { Evidence } from '../../core/model/evidence';
import type { FlowStep } from '../flow/step';
import { callSitesOf } from '../semantic/call-graph';
import type { Workspace } from '../semantic/workspace';
import { isSameFile } from '../syntax/file';
import { statementOf } from '../syntax/layout';
import type { Node, SourceFile } from '../syntax/tree';

interface Frame {
  file: SourceFile;
  line: number;
}

export class RecordedCalls {
  /** Each innermost first, without the frames that are not in the workspace. */
  private readonly stacks: Frame[][];
  /** A capture of version 0.2.0 has the innermost frame only. */
  private readonly hasCallers: boolean;

  constructor(workspace: Workspace, { stacks, sentFrom = [] }: Evidence) {
    this.hasCallers = stacks !== undefined;
    const recorded = stacks ?? sentFrom.map((frame) => [frame]);
    const paths = new Set(recorded.flat().map(({ file }) => file));
    const files = new Map([...paths].map((path) => [path, fileAt(workspace, path)]));
    this.stacks = recorded.map((stack) =>
      stack.flatMap(({ file: path, line }) => {
        const file = files.get(path);
        return file?.grammar ? [{ file, line }] : [];
      }),
    );
  }

  files(): SourceFile[] {
    return [...new Set(this.stacks.flat().map(({ file }) => file))];
  }

  outermostFiles(): SourceFile[] {
    return this.stacks.map((stack) => stack.at(-1)?.file).filter((file) => file !== undefined);
  }

  /** Whether the statement around a node was running when a request was sent. */
  includes(node: Node): boolean {
    const statement = statementOf(node);
    const first = statement.span.line;
    const last = node.file.lineOf(statement.child('body')?.start ?? statement.end);
    return this.stacks.flat().some(({ file, line }) => file === node.file && first <= line && line <= last);
  }

  /** Whether a step of a trace leaves a function on the stack by another caller than the recorded one. */
  isOtherCaller({ node, write, next }: FlowStep): boolean {
    if (!this.hasCallers || write?.kind !== 'parameter' || next?.frame) return false;
    const fn = write.node.closest('function');
    if (!fn || fn.contains(node)) return false;
    const recorded = callSitesOf(fn).filter((call) => this.includes(call.node));
    return this.isRunning(fn) && recorded.length > 0 && !recorded.some((call) => call.node.contains(node));
  }

  /** A constructor that ran long before the request has callers too, and the stack says nothing of them. */
  private isRunning(fn: Node): boolean {
    const first = fn.span.line;
    const last = fn.file.lineOf(fn.end);
    return this.stacks.flat().some(({ file, line }) => file === fn.file && first <= line && line <= last);
  }
}

/** Of `main.py` and `shop/main.py`, a recorded `/app/shop/main.py` is the second. */
function fileAt(workspace: Workspace, recorded: string): SourceFile | undefined {
  const matches = workspace.files().filter((file) => isSameFile(file, recorded));
  return matches.sort((a, b) => b.relativePath.length - a.relativePath.length)[0];
}
