import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { provider } from '../harness';
import { capture, fixture } from './compare';
import { project, testHook } from './languages';

// The oldest that the hook serves, and the one that Apple ships. The clients' tests run a later one.
const python = 'python3.9';

testHook([python, fixture('python/lines.py')], 'Python');

const env = { PYTHONDONTWRITEBYTECODE: '1' };

test("keeps the user's PYTHONPATH and sitecustomize, and leaves sys.path as it was", async () => {
  const own = project({ 'sitecustomize.py': 'print("own")', 'lib.py': '' });
  const code = 'import lib, sitecustomize, sys; print(sitecustomize.__file__, sys.path[1])';
  const { stdout, stderr } = await capture([python, '-c', code], { env: { ...env, PYTHONPATH: own } });
  expect(stdout).toBe(`own\n${join(own, 'sitecustomize.py')} ${own}\n`);
  expect(stderr).toContain('The hook has loaded in Python');
});

test('a program that imports no client loads no more of the hook than its watch on imports and standard input', async () => {
  const code =
    'import sys; print(sorted(name for name in sys.modules if name.startswith(("_cacheblame", "json", "socket"))))';
  expect((await capture([python, '-c', code], { env })).stdout).toBe(
    "['_cacheblame', '_cacheblame.imports', '_cacheblame.tap_stdin']\n",
  );
});

test('says what to do when Python ignores the hook', async () => {
  expect((await capture([python, '-I', '-c', ''])).stderr).toMatch(/No hook has loaded.*-I/s);
});

test('follows forked workers, and a call that is handed straight to a pool', async () => {
  const { url } = await provider();
  const cwd = realpathSync(
    project({
      'main.py': `import concurrent.futures, multiprocessing, requests
def ask(text):
    requests.post("${url}/v1/responses", json={"model": "m", "input": text})
ask("parent")
with multiprocessing.get_context("fork").Pool(2) as pool:
    pool.map(ask, ["child", "child"])
with concurrent.futures.ThreadPoolExecutor() as pool:
    pool.submit(requests.post, "${url}/v1/responses", json={"model": "m", "input": "pool"})
`,
    }),
  );
  const { records } = await capture([python, 'main.py'], { cwd, env });
  expect(records.map(({ request, sentFrom }) => `${request.input} ${sentFrom.line}`)).toEqual([
    'parent 3',
    'child 3',
    'child 3',
    'pool 8',
  ]);
});

test('records the frames that led to a request, across tasks and threads, but not those of a reminder helper', async () => {
  const { url } = await provider();
  const cwd = realpathSync(
    project({
      'reminders.py': '# Written by Cacheblame.\ndef wrapped(send, *args, **kwargs):\n    send(*args, **kwargs)\n',
      'main.py': `import asyncio, requests, reminders
def ask():
    reminders.wrapped(requests.post, "${url}/v1/responses", json={"model": "m", "input": "Hi"})
async def turn():
    await asyncio.to_thread(ask)
async def chat():
    await asyncio.gather(turn())
asyncio.run(chat())
`,
    }),
  );
  const { records } = await capture([python, 'main.py'], { cwd, env });
  expect(records[0].stack.map(({ line }) => line)).toEqual([3, 5, 7, 8]);
  expect(records[0].sentFrom).toEqual(records[0].stack[0]);
});

test('offline, no library reaches a gateway or another machine, and other local servers are reached', async () => {
  const { url, port, seen } = await provider();
  const cwd = project({
    'main.py': `import asyncio, http.client, json, socket, httpx, requests
def refused(work):
    try:
        work()
    except ConnectionRefusedError as error:
        return "--offline" in str(error)
async def raw():
    _, writer = await asyncio.open_connection("127.0.0.1", ${port})
    writer.write(b"POST /v1/chat/completions HTTP/1.1\\r\\nhost: a\\r\\n\\r\\n")
    await writer.drain()
def status(connection, *request):
    connection.request(*request)
    response = connection.getresponse()
    response.read()
    return response.status
local = http.client.HTTPConnection("127.0.0.1", ${port})
body = {"model": "m", "input": "Hello"}
print(
    httpx.post("${url}/v1/responses", json=body).json()["object"],
    httpx.post("https://vendor.invalid/v1/responses", json=body, proxy="${url}").json()["object"],
    requests.post("https://vendor.invalid/v1/responses", json=body, proxies={"https": "${url}"}).json()["object"],
    httpx.post("${url}/v1/embeddings", json=body).status_code,
    requests.get("https://vendor.invalid/page").status_code,
    status(local, "POST", "/v1/responses", json.dumps(body)),
    status(local, "GET", "/health"),
    status(http.client.HTTPSConnection("vendor.invalid"), "POST", "/v1/responses", json.dumps(body)),
    refused(lambda: socket.create_connection(("vendor.invalid", 443))),
    httpx.get("${url}/health").status_code,
    httpx.post("${url}/messages", json={"jsonrpc": "2.0"}).status_code,
)
try:
    asyncio.run(raw())
except ConnectionError:
    pass
`,
  });
  const { stdout, stderr } = await capture([python, 'main.py'], { cwd, env, options: ['--offline'] });
  expect(stdout, stderr).toBe('response response response 404 404 200 200 200 True 200 200\n');
  expect(seen.map((call) => call.url)).toEqual(['/health', '/health', '/messages']);
});

test('a request that is cancelled while it waits for a connection is no turn', async () => {
  const { url, seen } = await provider((response) => response.writeHead(200).write('{"id":"reply"}'));
  const code = `import asyncio, httpx
async def main():
    client = httpx.AsyncClient(limits=httpx.Limits(max_connections=1))
    async with client.stream("POST", "${url}/v1/responses", json={"model": "m", "input": "sent"}):
        waiting = asyncio.create_task(client.post("${url}/v1/responses", json={"model": "m", "input": "unsent"}))
        await asyncio.sleep(0.01)
        waiting.cancel()
asyncio.run(main())`;
  const { records, stderr } = await capture([python, '-c', code], { env });
  expect([seen.length, records], stderr).toMatchObject([1, [{ request: { input: 'sent' } }]]);
  expect(stderr).toContain('ended before it was sent');
});

test('lists a WebSocket for turns as not captured, whichever library opens it', async () => {
  const { port } = await provider();
  const code = `import asyncio, contextlib, aiohttp, websocket, websockets.legacy.client, websockets.sync.client
url = "ws://127.0.0.1:${port}/v1/responses"
async def main():
    async with aiohttp.ClientSession() as session:
        for connect in (session.ws_connect, websockets.connect, websockets.legacy.client.connect):
            with contextlib.suppress(Exception):
                await connect(url)
asyncio.run(main())
for connect in (websocket.create_connection, websockets.sync.client.connect):
    for address in (url, url.replace("responses", "devtools")):
        with contextlib.suppress(Exception):
            connect(address)`;
  const { records, stderr } = await capture([python, '-c', code], { env });
  expect(records, stderr).toMatchObject(Array(5).fill({ isHole: true, reason: expect.stringContaining('WebSocket') }));
});

test('a Python that is too old for the hook does not run offline', async () => {
  const code = `import sys; sys.version_info = (3, 8, 0); path = "${resolve('dist/hooks/python/sitecustomize.py')}"
exec(open(path).read(), {"__file__": path, "__name__": "sitecustomize"}); print("ran")`;
  const { code: exitCode, stdout, stderr } = await capture([python, '-c', code], { env, options: ['--offline'] });
  expect([exitCode, stdout, stderr]).toEqual([126, '', expect.stringContaining('needs Python 3.9')]);
});
