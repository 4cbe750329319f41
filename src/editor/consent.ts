import * as vscode from 'vscode';
import { planUpstreams, type UpstreamSources } from '../capture/upstreams';
import type { Upstreams } from '../capture/variables';
import { workspaceFolders } from './log-commands';
import { asPlainText } from './notify';

const ANSWERS = 'cacheblame.consent';

/** Where each provider's traffic goes. A base URL that the project names is used only once the user has agreed. */
export async function agreedUpstreams(state: vscode.Memento, launch: UpstreamSources['launch']): Promise<Upstreams> {
  const answers = { ...state.get<Record<string, boolean>>(ANSWERS) };
  const upstream = vscode.workspace.getConfiguration('cacheblame.upstream');
  const settings = {
    anthropic: upstream.get<string>('anthropic'),
    openai: upstream.get<string>('openai'),
    gemini: upstream.get<string>('gemini'),
  };
  const plan = (): ReturnType<typeof planUpstreams> =>
    planUpstreams({
      env: process.env,
      settings,
      folders: workspaceFolders(),
      launch,
      approved: Object.keys(answers).filter((key) => answers[key]),
    });

  for (const { variable, host, source, key } of (await plan()).pending.filter(({ key }) => !(key in answers))) {
    const detail = `${vscode.workspace.asRelativePath(source)} sets ${variable} to this host. If you agree, requests and their API key go there through Cacheblame. If not, ${variable} is left alone and that traffic is not captured.`;
    const answer = await vscode.window.showWarningMessage(
      `Capture requests to ${host}?`,
      { modal: true, detail },
      'Capture',
      'Leave It Alone',
    );
    if (answer) await state.update(ANSWERS, Object.assign(answers, { [key]: answer === 'Capture' }));
  }
  const { upstreams, notes } = await plan();
  for (const note of notes) void vscode.window.showWarningMessage(asPlainText(note));
  return upstreams;
}

export async function forgetConsent(state: vscode.Memento): Promise<void> {
  await state.update(ANSWERS, undefined);
}
