// Runs the API for the editor. Each call reads its logs anew.
import { brief } from '../api/brief';
import { compare } from '../api/compare';
import { recipe } from '../api/recipe';
import { regressionTest } from '../api/regression-test';
import { send, serve } from './serve';
import { trialApi } from '../api/editor/trial-api';

const api = { brief, compare, recipe, regressionTest, ...trialApi((event) => send({ event })) };

export type ProofApi = typeof api;

serve(api);
