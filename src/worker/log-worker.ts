import { logApi } from './log-api';
import { send, serve } from './serve';

serve(logApi((event) => send({ event })));
