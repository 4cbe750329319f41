import { count, duration } from '../format';
import { idleSeconds, RANK, type Fault, type Scene } from './fault';

export function unexplained(scene: Scene): Fault[] {
  const { turn, read } = scene;
  const idle = idleSeconds(scene);
  const timing = idle === undefined ? 'the log has no times' : `only ${duration(idle)} had passed`;
  const facts = turn.prompt.missing.length
    ? `this log lacks the ${turn.prompt.missing.join(', ')} that could show why`
    : `the prefix is intact and ${timing}`;
  const hint =
    turn.rules.entries === 'marked'
      ? ''
      : '; this cache is best effort, so the request may have reached another machine';
  return [
    {
      cause: 'unexplained',
      key: '',
      title: 'Unexplained miss',
      message: `${read ? `Only ${count(read)} tokens were` : 'Nothing was'} read, and ${facts}${hint}.`,
      rank: RANK.plausible + 3,
    },
  ];
}
