import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { listen } from '../../capture/harness';
import { record, replay } from './harness';

export const PASSWORD = 'sunshine';
const APP_KEY = 'key-of-the-app-3f9a';

/** A chat that asks for a password, and then for questions until `quit`. */
export function testChat(name, command, { terminal = false, key = terminal ? '\r' : '\n' } = {}) {
  test(`${name} is driven again, and its password is asked for`, async () => {
    const captured = await record(
      command,
      async ({ see, type }) => {
        await see('Password:');
        for (const line of [PASSWORD, 'Is there sunshine in Zürich?', 'Thanks', 'Thanks']) {
          type(line + key);
          await see('ask>');
        }
        type(`quit${key}`);
      },
      { terminal },
    );
    const { recording, bodies } = captured;
    expect(captured.code).toBe(0);
    expect(bodies).toHaveLength(3);
    expect(recording.isTerminal).toBe(terminal);
    expect(recording.asks).toHaveLength(1);
    expect(JSON.stringify(recording.inputs[0])).not.toContain(PASSWORD);

    const values = { [recording.asks[0].name]: PASSWORD };
    expect(await replay(captured, { values })).toMatchObject({ code: 0, failure: undefined, bodies });
  });
}

/** A program that reads all its input, and then asks one question. */
export function testFilter(name, command) {
  test(`${name} gets its piped input again`, async () => {
    const text = 'function f() {\n\n  return 1;\n}';
    const captured = await record(command, ({ type, end }) => (type(text), end()));
    expect(captured.bodies[0].messages.at(-1).content).toBe(text);
    expect(await replay(captured)).toMatchObject({ code: 0, failure: undefined, bodies: captured.bodies });
  });
}

/** A server with a login, a cookie, a key of its own, and sessions whose ids it makes. */
export function testServer(name, command, { canFail = false } = {}) {
  test(`${name} is sent its requests again, while its port is taken`, async () => {
    const { server, port } = await listen(createServer());
    await new Promise((resolve) => server.close(resolve));
    const env = { PORT: String(port), APP_KEY };
    const secrets = [APP_KEY, 'mirabel'];
    const captured = await record(
      command,
      async ({ see, recorded, stop }) => {
        await see('listening');
        const post = (path, body, headers) =>
          fetch(`http://127.0.0.1:${port}${path}`, { method: 'POST', body: JSON.stringify(body), headers });
        const login = await post('/login', { password: PASSWORD });
        const { chatId } = await login.json();
        const [cookie] = login.headers.get('set-cookie').split(';');
        secrets.push(chatId, cookie.split('=')[1]);
        for (const text of ['Who goes "there"?', 'Hello']) {
          const reply = await post(
            `/parrots/mirabel/${chatId}`,
            { text },
            { cookie, authorization: `Bearer ${APP_KEY}` },
          );
          expect(await reply.text()).toContain('answer');
        }
        await recorded(3);
        stop();
      },
      { env },
    );
    for (const secret of secrets) expect(captured.text).not.toContain(secret);
    // The system prompt has that word.
    expect(JSON.stringify(captured.recording)).not.toContain(PASSWORD);
    expect(captured.recording.asks.map((ask) => ask.name)).toEqual(['CACHEBLAME_INPUT_PASSWORD']);

    server.listen(port, '127.0.0.1');
    const values = { CACHEBLAME_INPUT_PASSWORD: PASSWORD };
    expect(await replay(captured, { env, values })).toMatchObject({ failure: undefined, bodies: captured.bodies });
    if (!canFail) return;
    const broken = await replay(captured, { env: { ...env, BROKEN: '1' }, values });
    expect(broken.failure).toMatch(/answered POST \/parrots\/.* with 500, and the capture has 200/);
    expect((await replay(captured, { env })).failure).toMatch(/^Set CACHEBLAME_INPUT_PASSWORD to/);
  });
}

/** A script that is its own client, uses a local service, and tells the model the time in several ways. */
export function testScript(name, command) {
  test(`${name} runs on the recorded clock, and reaches its own server on a taken port`, async () => {
    const service = await listen(createServer((socket) => socket.on('error', () => undefined)));
    const { server, port } = await listen(createServer((socket) => socket.destroy()));
    await new Promise((resolve) => server.close(resolve));
    const env = { PORT: String(port), SERVICE_PORT: String(service.port) };
    const captured = await record(command, ({ end }) => end(), { env });
    expect(captured.recording).toMatchObject({ inputs: [], services: [`localhost:${service.port}`] });

    // As if it had run over a New Year, with ten minutes between its calls.
    const times = [Date.UTC(2001, 11, 31, 23, 55, 30), Date.UTC(2002, 0, 1, 0, 5, 30)];
    const calls = times.map((time) => ({ time, launch: { time: times[0] - 1000 } }));
    server.listen(port, '127.0.0.1');
    const again = await replay({ ...captured, calls }, { env });
    expect(again).toMatchObject({ code: 0, failure: undefined });
    const shown = again.bodies.map(({ messages }) => new Set(messages.at(-1).content.split(',')));
    expect(shown).toEqual([new Set(['2001-12-31T23:55']), new Set(['2002-01-01T00:05'])]);
    expect(again.calls.map(({ time }) => Math.floor(time / 60_000))).toEqual(
      times.map((time) => Math.floor(time / 60_000)),
    );

    // As if a far quicker machine had captured it. Its calls must not seem to overlap.
    const quickCalls = [0, 1].map((ms) => ({ time: times[0] + ms, launch: { time: times[0] } }));
    const [first, second] = (await replay({ ...captured, calls: quickCalls }, { env })).calls;
    expect(first.time + first.firstByteMs).toBeLessThanOrEqual(second.time);
  });
}
