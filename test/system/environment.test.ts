import { afterEach, expect, test, vi } from 'vitest';
import { hookVariables } from '../../src/capture/hooks/environment';
import { planUpstreams } from '../../src/capture/upstreams';
import { variableIn, withoutEditorVariables, withVariables } from '../../src/system/environment';

const on = (platform) => vi.spyOn(process, 'platform', 'get').mockReturnValue(platform);
afterEach(() => vi.restoreAllMocks());

test('Windows takes a name in any letter case for one variable', () => {
  on('win32');
  expect(variableIn({ Path: 'a' }, 'PATH')).toBe('a');
  expect(withVariables({ Path: 'a', Temp: 'b', Keep: 'c' }, { PATH: 'd', TEMP: undefined })).toEqual({
    Keep: 'c',
    PATH: 'd',
  });
  expect(hookVariables('hooks', 'channel', { PythonPath: 'own' }).PYTHONPATH).toMatch(/python.own$/);
});

test('other systems do not', () => {
  on('linux');
  expect([variableIn({ Path: 'a' }, 'PATH'), variableIn({}, 'toString')]).toEqual([undefined, undefined]);
  expect(withVariables({ Path: 'a' }, { PATH: 'b' })).toEqual({ Path: 'a', PATH: 'b' });
});

test('on Windows, a gateway’s key does not go to the vendor because of letter case', async () => {
  on('win32');
  const url = 'https://gateway.example/v1';
  const own = await planUpstreams({ env: { OpenAI_Base_URL: url }, folders: [] });
  expect(own.upstreams.OPENAI_BASE_URL).toBe(url);
  const named = await planUpstreams({ env: {}, terminal: { openai_base_url: url }, folders: [] });
  expect([named.upstreams.OPENAI_BASE_URL, named.pending[0].url]).toEqual([undefined, url]);
});

test('a program gets the user’s Node options, and not the editor’s switch', () => {
  const editor = { ELECTRON_RUN_AS_NODE: '1', VSCODE_NODE_OPTIONS: '--no-warnings', TZ: 'UTC' };
  expect(withoutEditorVariables(editor)).toStrictEqual({ TZ: 'UTC', NODE_OPTIONS: '--no-warnings' });
});
