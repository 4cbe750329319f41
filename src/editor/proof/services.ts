import type * as vscode from 'vscode';
import type { ProofApi } from '../../worker/proof-worker';
import type { Remote } from '../../worker/remote';
import type { TrialEvent } from '../../api/editor/trial-api';
import type { Code } from '../code';
import type { Documents } from '../documents';
import type { OpenLog } from '../open-log';

/** What fixing and proving need from the rest of the extension. */
export interface Services {
  context: vscode.ExtensionContext;
  log: OpenLog;
  code: Code;
  documents: Documents;
  worker: Remote<ProofApi, TrialEvent>;
  onTrialEvent: vscode.Event<TrialEvent>;
}
