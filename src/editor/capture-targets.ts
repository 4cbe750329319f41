// The places whose programs are captured: capture terminals, debug sessions and, through the proxy, config files.
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { clientSettings } from '../capture/clients';
import { readEnvFile } from '../capture/env-files';
import { withoutEditorVariables, withVariables, type Environment } from '../system/environment';
import { isCaptureTerminal, TERMINAL_NAMES, terminalVariables, type Variables } from './capture-terminals';
import type { Capturing } from './capturing';
import { agreedUpstreams } from './consent';
import { inBackground, pick } from './notify';

export function registerCaptureTargets(capturing: Capturing): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.window.registerTerminalProfileProvider('cacheblame.terminal', {
      provideTerminalProfile: async () => new vscode.TerminalProfile(await terminalOptions(capturing)),
    }),
    // The editor may bring a terminal back after the extension has started.
    vscode.window.onDidOpenTerminal((terminal) => isCaptureTerminal(terminal) && inBackground(capturing.resume())),
    vscode.debug.registerDebugConfigurationProvider('*', {
      async resolveDebugConfigurationWithSubstitutedVariables(folder, config) {
        // A session that a debugger starts for a child process has inherited the variables already.
        if (!capturing.isOn || config.request !== 'launch' || config.__pendingTargetId) return config;
        const env = (config.env ?? {}) as Environment;
        const own = inherited(withVariables(await envFileOf(config, folder), env));
        return { ...config, env: withVariables(env, await capturing.hookVariables(own)) };
      },
    }),
  );
}

export async function openCaptureTerminal(capturing: Capturing): Promise<void> {
  vscode.window.createTerminal(await terminalOptions(capturing)).show();
}

export async function openProxyTerminal(capturing: Capturing, state: vscode.Memento): Promise<void> {
  const upstreams = await agreedUpstreams(state, terminalVariables());
  if (!upstreams) return;
  const options = await terminalOptions(capturing);
  const env = { ...options.env, ...(await capturing.proxyVariables(upstreams)) };
  vscode.window.createTerminal({ ...options, name: TERMINAL_NAMES.proxy, env }).show();
}

export async function copyClientSettings(capturing: Capturing, state: vscode.Memento): Promise<void> {
  const upstreams = await agreedUpstreams(state, terminalVariables());
  if (!upstreams) return;
  const clients = clientSettings(await capturing.proxyVariables(upstreams));
  const choices = clients.map(({ client, file, text }) => ({ label: client, description: file, text }));
  const choice = await pick(choices, { title: 'Copy the settings for a client' });
  if (!choice) return;
  await vscode.env.clipboard.writeText(choice.text);
  void vscode.window.showInformationMessage(
    `Copied. Paste it into ${choice.description}, and take it out again when you stop capturing.`,
  );
}

async function terminalOptions(capturing: Capturing): Promise<vscode.TerminalOptions> {
  const env = await capturing.hookVariables(inherited(terminalVariables()));
  return { name: TERMINAL_NAMES.hooks, iconPath: new vscode.ThemeIcon('record'), env };
}

/** What a program would get without us. */
function inherited(own: Variables | Environment): Environment {
  const changes = Object.fromEntries(Object.entries(own).map(([name, value]) => [name, value ?? undefined]));
  return withVariables(withoutEditorVariables(process.env), changes);
}

/** Our variables would hide this file's. Python's debugger reads one even if the configuration names none. */
async function envFileOf(
  config: vscode.DebugConfiguration,
  folder: vscode.WorkspaceFolder | undefined,
): Promise<Environment> {
  const usual = ['debugpy', 'python'].includes(config.type) ? '.env' : undefined;
  const file = typeof config.envFile === 'string' ? config.envFile : usual;
  return file ? readEnvFile(resolve(folder?.uri.fsPath ?? '', file)) : {};
}
