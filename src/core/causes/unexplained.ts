import { count, duration, list } from '../format';
import { idleSeconds, RANK, type Fault, type Scene } from './fault';

export function unexplained(scene: Scene): Fault[] {
  const { turn, read } = scene;
  const idle = idleSeconds(scene);
  const timing =
    idle === undefined ? ', though without times an expiry cannot be ruled out' : ` and ${duration(idle)} old`;
  const facts = turn.prompt.missing.length
    ? `and this log lacks the ${list(turn.prompt.missing.map((layer) => (layer === 'system' ? 'system prompt' : layer)))} that could show why`
    : `yet the prefix is intact${timing}`;
  const hint =
    turn.rules.entries === 'marked'
      ? ''
      : '; this cache is best effort, so the request may have reached another machine';
  return [
    {
      cause: 'unexplained',
      key: '',
      title: 'Unexplained miss',
      message: `${read ? `Only ${count(read)} tokens were` : 'Nothing was'} read, ${facts}${hint}.`,
      rank: RANK.plausible + 3,
    },
  ];
}
