import { testChat, testFilter, testScript, testServer } from './programs';

testChat('input() on a pipe', ['python3', 'chat.py', 'input']);
testFilter('a filter', ['python3', 'chat.py', 'whole']);
testServer('wsgiref', ['python3', 'server.py', 'wsgiref']);
testServer('uvicorn', ['python3', 'server.py', 'uvicorn']);
testServer('aiohttp', ['python3', 'server.py', 'aiohttp']);
testScript('a script', ['python3', 'script.py']);
