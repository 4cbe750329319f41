// Runs the API for the editor. Each call reads its logs anew, so nothing is kept between calls.
import { brief } from '../api/brief';
import { check } from '../api/check';
import { compare } from '../api/compare';
import { serve } from './serve';

const api = { brief, check, compare };

export type ProofApi = typeof api;

serve(api);
