import * as vscode from 'vscode';
import { describeUpstreams, planUpstreams, type UpstreamPlan } from '../capture/upstreams';
import type { Upstreams } from '../capture/variables';
import type { Variables } from './capture-terminals';
import { workspaceFolders } from './log-commands';

const ANSWERS = 'cacheblame.consent';

/**
 * Where the proxy sends each provider's traffic, once the user has seen that and gone on. A base URL that the project
 * names is used only if they agree to it.
 */
export async function agreedUpstreams(state: vscode.Memento, terminal: Variables): Promise<Upstreams | undefined> {
  const answers = answersIn(state);
  const { pending } = await plan(state, terminal);
  for (const { variable, host, source, key } of pending.filter(({ key }) => !(key in answers))) {
    const detail = `${vscode.workspace.asRelativePath(source)} sets ${variable} to this host. If you agree, requests and their API key go there through Cacheblame. If not, ${variable} is left alone.`;
    const answer = await vscode.window.showWarningMessage(
      `Relay requests to ${host}?`,
      { modal: true, detail },
      'Relay',
      'Leave It Alone',
    );
    if (answer) await state.update(ANSWERS, Object.assign(answers, { [key]: answer === 'Relay' }));
  }
  const { upstreams, notes } = await plan(state, terminal);
  const detail = [...describeUpstreams(upstreams), ...notes].join('\n\n');
  const answer = await vscode.window.showInformationMessage('Use the proxy?', { modal: true, detail }, 'Use Proxy');
  return answer && upstreams;
}

/** The same with no questions, for a proxy that starts again. */
export async function approvedUpstreams(state: vscode.Memento, terminal: Variables): Promise<Upstreams> {
  return (await plan(state, terminal)).upstreams;
}

export async function forgetConsent(state: vscode.Memento): Promise<void> {
  await state.update(ANSWERS, undefined);
}

function answersIn(state: vscode.Memento): Record<string, boolean> {
  return { ...state.get<Record<string, boolean>>(ANSWERS) };
}

function plan(state: vscode.Memento, terminal: Variables): Promise<UpstreamPlan> {
  const answers = answersIn(state);
  const upstream = vscode.workspace.getConfiguration('cacheblame.upstream');
  return planUpstreams({
    env: process.env,
    settings: {
      anthropic: upstream.get<string>('anthropic'),
      openai: upstream.get<string>('openai'),
      gemini: upstream.get<string>('gemini'),
    },
    folders: workspaceFolders(),
    terminal,
    approved: Object.keys(answers).filter((key) => answers[key]),
  });
}
