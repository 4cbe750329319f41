import { testAgents } from './harness/behaviour';

testAgents('python');
