import { quote } from '../format';
import { located, type Fault, type Scene } from './fault';
import { historyEdits } from './history';

export function reminderDropped(scene: Scene): Fault[] {
  return historyEdits(scene, 'reminder').map((edit) => ({
    cause: 'reminder-dropped',
    key: '',
    title: 'Reminder sent but not stored',
    message: `${quote(edit.change.before)} was sent at ${edit.leaf.path} in the turn before, and is missing from the history now.`,
    ...located(edit, scene),
  }));
}
