import { logApi } from '../api/editor/log-api';
import { send, serve } from './serve';

serve(logApi((event) => send({ event })));
