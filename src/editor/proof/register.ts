import * as vscode from 'vscode';
import type { Source } from '../../core/model/exchange';
import type { ProofApi } from '../../worker/proof-worker';
import { Remote } from '../../worker/remote';
import type { Code } from '../code';
import { attempt, showError } from '../notify';
import type { OpenLog } from '../open-log';
import { briefAgent } from './brief';
import { compareLogs } from './compare-panel';
import { registerMcpServer } from './mcp';
import { verify } from './verify';

/** Verifying a fix, comparing runs, and handing a fault to a coding agent. */
export function registerProof(context: vscode.ExtensionContext, log: OpenLog, code: Code): vscode.Disposable {
  const worker = new Remote<ProofApi, never>(context.asAbsolutePath('dist/proof-worker.js'), {
    onEvent: () => undefined,
    onCrash: (reason) => showError(new Error(`Cacheblame's analysis stopped: ${reason}.`)),
  });
  const proof = { context, log, code, worker };
  const { registerCommand } = vscode.commands;
  return vscode.Disposable.from(
    worker,
    registerMcpServer(proof),
    registerCommand('cacheblame.verify', (finding?: string) => attempt(verify(proof, finding))),
    registerCommand('cacheblame.compareRuns', () => attempt(compareLogs(proof))),
    registerCommand('cacheblame.briefAgent', (finding?: string, at?: Source) =>
      attempt(briefAgent(proof, finding, at)),
    ),
  );
}
