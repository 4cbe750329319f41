// The places whose programs get the proxy's variables: capture terminals, debug sessions and config files.
import { resolve } from 'node:path';
import * as vscode from 'vscode';
import { clientSettings } from '../capture/clients';
import type { Capturing } from './capturing';
import { pick } from './notify';

type Variables = Record<string, string | null>;

export function registerCaptureTargets(capturing: Capturing): vscode.Disposable {
  return vscode.Disposable.from(
    vscode.window.registerTerminalProfileProvider('cacheblame.terminal', {
      provideTerminalProfile: async () => new vscode.TerminalProfile(await terminalOptions(capturing)),
    }),
    vscode.debug.registerDebugConfigurationProvider('*', {
      async resolveDebugConfigurationWithSubstitutedVariables(folder, config) {
        // A session that a debugger starts for a child process has inherited the variables already.
        if (!capturing.isOn || config.request !== 'launch' || config.__pendingTargetId) return config;
        const env = config.env as Variables | undefined;
        const envFile =
          typeof config.envFile === 'string' ? resolve(folder?.uri.fsPath ?? '', config.envFile) : undefined;
        return { ...config, env: { ...env, ...(await capturing.variables({ env, envFile })) } };
      },
    }),
  );
}

export async function openCaptureTerminal(capturing: Capturing): Promise<void> {
  vscode.window.createTerminal(await terminalOptions(capturing)).show();
}

export async function copyClientSettings(capturing: Capturing): Promise<void> {
  const clients = clientSettings(await capturing.variables({ env: terminalVariables() }));
  const choices = clients.map(({ client, file, text }) => ({ label: client, description: file, text }));
  const choice = await pick(choices, { title: 'Copy the settings for a client' });
  if (!choice) return;
  await vscode.env.clipboard.writeText(choice.text);
  void vscode.window.showInformationMessage(
    `Copied. Paste it into ${choice.description}, and take it out again when you stop capturing.`,
  );
}

async function terminalOptions(capturing: Capturing): Promise<vscode.TerminalOptions> {
  const env = await capturing.variables({ env: terminalVariables() });
  // The proxy ends with the window, so a terminal that outlived it would point at nothing.
  return { name: 'Cacheblame capture', iconPath: new vscode.ThemeIcon('record'), env, isTransient: true };
}

function terminalVariables(): Variables {
  const platform = { win32: 'windows', darwin: 'osx' }[process.platform as string] ?? 'linux';
  return { ...vscode.workspace.getConfiguration('terminal.integrated.env').get<Variables>(platform) };
}
