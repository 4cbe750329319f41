import type * as vscode from 'vscode';
import type { ProofApi } from '../../worker/proof-worker';
import type { Remote } from '../../worker/remote';
import type { Code } from '../code';
import type { OpenLog } from '../open-log';

export interface Proof {
  context: vscode.ExtensionContext;
  log: OpenLog;
  code: Code;
  worker: Remote<ProofApi, never>;
}
