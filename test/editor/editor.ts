// Starts code-server with the packaged extension in a home of its own, and drives it as a user would.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { chromium } from 'playwright-core';

const BROWSER_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
];
const WINDOW = { width: 1360, height: 820 };
export const WAIT_MS = 90_000;

const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.colorTheme': 'Default Dark Modern',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.tips.enabled': false,
  'workbench.activityBar.iconClickBehavior': 'focus',
  'chat.disableAIFeatures': true,
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'git.enabled': false,
  'typescript.validate.enable': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'terminal.integrated.gpuAcceleration': 'off',
};

/** The page of the editor that was started last. */
export const running = { page: undefined };

/** The variable names the program, or else it is looked for on the PATH. */
function program(variable, names) {
  const folders = process.env.PATH.split(delimiter);
  const found =
    process.env[variable] ?? names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!found) throw new Error(`The editor tests need ${names[0]} on the PATH, or its path in ${variable}.`);
  return found;
}

/** `files` maps a path in the workspace to its text, or to `{ copy }`. `prepare` may fill the home folder. */
export async function startEditor({
  files = {},
  settings = {},
  env = {},
  prepare = undefined,
  trusted = true,
  installed = true,
  workspaceFile = '',
} = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cacheblame-editor-')));
  const [home, workspace, data] = ['home', 'shop', 'data'].map((name) => join(root, name));
  const write = (path, text) => {
    mkdirSync(dirname(path), { recursive: true });
    if (typeof text === 'string') writeFileSync(path, text);
    else cpSync(text.copy, path, { recursive: true });
  };

  for (const folder of [home, workspace]) mkdirSync(folder);
  for (const [path, text] of Object.entries(files)) write(join(workspace, path), text);
  write(join(data, 'User', 'settings.json'), JSON.stringify({ ...SETTINGS, ...settings }));
  prepare?.({ root, home, workspace, write });

  const server = program('CODE_SERVER', ['code-server']);
  const options = {
    env: { PATH: [dirname(server), process.env.PATH].join(delimiter), HOME: home, SHELL: '/bin/sh', ...env },
  };
  const folders = [
    '--config',
    join(root, 'config.yaml'),
    '--user-data-dir',
    data,
    '--extensions-dir',
    join(root, 'extensions'),
  ];
  if (installed) execFileSync(server, [...folders, '--install-extension', resolve('cacheblame.vsix')], options);
  const flags = ['--auth', 'none', '--bind-addr', '127.0.0.1:0', '--disable-telemetry', '--disable-update-check'];
  const child = spawn(server, [...folders, ...flags, ...(trusted ? ['--disable-workspace-trust'] : [])], {
    ...options,
    detached: true,
  });
  child.stderr.resume();
  const url = await new Promise((found, failed) => {
    child.stdout.on('data', (text) => {
      const match = /listening on (http:\S+)/.exec(String(text));
      if (match) found(match[1]);
    });
    child.on('exit', () => failed(new Error('code-server did not start.')));
  });

  const executablePath = program('CHROMIUM', ['chromium', 'chromium-browser', 'google-chrome']);
  const browser = await chromium.launch({ executablePath, args: BROWSER_FLAGS });
  const query = workspaceFile ? `workspace=${join(workspace, workspaceFile)}` : `folder=${workspace}`;
  return {
    ...(await openWindow(browser, `${url}?${query}`, workspace, installed)),
    home,
    workspace,
    openWindow: (folder) => openWindow(browser, `${url}?folder=${folder}`, folder, installed),
    async stop() {
      await browser.close();
      process.kill(-child.pid, 'SIGKILL');
      await once(child, 'exit');
      rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}

async function openWindow(browser, url, workspace, installed) {
  const page = await browser.newPage({ viewport: WINDOW });
  page.setDefaultTimeout(WAIT_MS);
  await page.goto(url);
  const icon = page.locator('.activitybar a[aria-label^="Cacheblame"]');
  await (installed ? icon : page.locator('.part.statusbar')).waitFor();
  running.page = page;

  const quickInput = async (keys, text, label) => {
    const input = page.locator('.quick-input-widget input[type=text]');
    const row = page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first();
    // The list is made when it opens, so an entry that comes a moment later needs it opened again.
    for (let tries = 0; ; tries++) {
      // A webview that has the focus takes it back, which would close the list.
      await page.evaluate(() => document.activeElement.closest('iframe')?.blur());
      await page.keyboard.press(keys);
      try {
        await input.fill(text, { timeout: 6000 });
        await row.waitFor({ timeout: 6000 });
        // A slow click that is tried again would run its command twice.
        return await row.click({ timeout: 20_000 });
      } catch (error) {
        if (tries === 10) throw error;
        await page.keyboard.press('Escape');
      }
    }
  };

  return {
    page,
    showSidebar: () => icon.click(),
    command: (title) => quickInput('F1', `>${title}`, title),
    openFile: (name) => quickInput('F1', name, name),
    /** Opens the light bulb's menu. The editor drops the request if a file's diagnostics change meanwhile. */
    async quickFixes() {
      const menu = page.locator('.action-widget').first();
      for (let tries = 0; tries < 5 && !(await menu.isVisible()); tries++) {
        await page.keyboard.press('ControlOrMeta+.');
        await menu.waitFor({ timeout: 9000 }).catch(() => undefined);
      }
      return menu;
    },
    /** `place` is such as `agent.py:4:38`. */
    async goTo(place) {
      await quickInput('F1', place, place.replace(/:.*/, ''));
      await page.locator('.editor-instance .monaco-editor.focused').waitFor();
    },
    async quickFix(place, title) {
      await this.goTo(place);
      await page.locator('.editor-instance [class*=squiggly]').first().waitFor({ state: 'attached' });
      await (
        await this.quickFixes()
      )
        .locator('.monaco-list-row.action', { hasText: title })
        .first()
        .click({ force: true });
    },
    /** Answers an input box. */
    async answer(title, text) {
      await page.locator('.quick-input-title', { hasText: title }).waitFor();
      await page.locator('.quick-input-widget input').last().fill(text);
      await page.keyboard.press('Enter');
    },
    pick: (label) => page.locator('.quick-input-list .monaco-list-row', { hasText: label }).first().click(),
    /** Opens a log through the file dialog. */
    async openLog(path) {
      await this.command('Cacheblame: Open Log');
      const input = page.locator('.quick-input-widget input[type=text]');
      await page.locator('.quick-input-title', { hasText: 'Open a log' }).waitFor();
      await page.locator('.quick-input-list .monaco-list-row').first().waitFor();
      await input.fill(resolve(workspace, path));
      await page
        .locator('.quick-input-list .monaco-list-row', { hasText: basename(path) })
        .first()
        .waitFor();
      await input.press('Enter');
    },
    /** The webview that holds `selector`. */
    async view(selector) {
      for (const start = Date.now(); Date.now() - start < WAIT_MS; await page.waitForTimeout(100)) {
        for (const frame of page.frames().slice(1)) {
          if (
            await frame
              .locator(selector)
              .first()
              .isVisible()
              .catch(() => false)
          )
            return frame;
        }
      }

      throw new Error(`No webview shows ${selector}.`);
    },
    async typeInTerminal(line) {
      await page.locator('.terminal-wrapper.active .xterm-rows', { hasText: /[$#>]/ }).click({ force: true });
      await page.keyboard.type(line);
      await page.keyboard.press('Enter');
    },
    terminal: () => page.locator('.terminal-wrapper.active .xterm-rows'),
    notification: (text) => page.locator('.notification-toast', { hasText: text }),
    hidePanel: () => page.locator('.part.panel [aria-label^="Hide Panel"]').click(),
    async shot(name, size = WINDOW) {
      await page.setViewportSize(size);
      await page.waitForTimeout(size === WINDOW ? 500 : 2000);
      await page.screenshot({ path: `.editor-test/${name}.png` });
      await page.setViewportSize(WINDOW);
    },
  };
}

/** Clicks a button of a webview. */
export const press = (view, label) => view.locator('vscode-button', { hasText: label }).first().click();

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
