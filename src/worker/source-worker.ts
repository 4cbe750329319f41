import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { send, serve } from './serve';
import { sourceApi } from '../api/editor/source-api';

serve(sourceApi(dirname(fileURLToPath(import.meta.url)), (event) => send({ event })));
