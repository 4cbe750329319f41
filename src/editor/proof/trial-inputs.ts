// Asks for what a capture does not hold. An answer may hold a key, so none is stored.
import * as vscode from 'vscode';
import type { TrialPlan } from '../../trial/plan';
import type { TrialInput } from '../messages';
import { asPlainText } from '../notify';

interface Subject {
  logs: string[];
}

type Inputs = Partial<Record<TrialInput, string>>;

const QUESTIONS: Record<TrialInput, vscode.InputBoxOptions> = {
  command: {
    title: 'Which command starts your agent?',
    prompt: 'It gets the recorded input. Leave it empty for the command in the capture.',
    placeHolder: 'python agent.py',
  },
  build: {
    title: 'Which command builds your agent?',
    prompt: 'It runs in the temporary copy, before each run. Leave it empty for no build.',
    placeHolder: 'npm run build',
  },
  driver: {
    title: 'Which command drives your agent?',
    prompt: 'It must start the agent and ask the recorded questions. Leave it empty to replay the recorded input.',
    placeHolder: 'python scripts/chat_once.py',
  },
};

const inputsByLog = new Map<string, Inputs>();

/** What the user has given for this log since the window opened. */
export function inputsFor({ logs }: Subject): Inputs {
  return inputsByLog.get(JSON.stringify(logs)) ?? {};
}

export function givenFor(subject: Subject): TrialInput[] {
  const all = Object.keys(QUESTIONS) as TrialInput[];
  return all.filter((input) => inputsFor(subject)[input] !== undefined);
}

/** False where the user has cancelled. */
export async function askForInput(subject: Subject, input: TrialInput): Promise<boolean> {
  const inputs = inputsFor(subject);
  const answer = await vscode.window.showInputBox({ ...QUESTIONS[input], value: inputs[input], ignoreFocusOut: true });
  if (answer === undefined) return false;
  inputsByLog.set(JSON.stringify(subject.logs), { ...inputs, [input]: answer.trim() || undefined });
  return true;
}

/** Undefined where the user has cancelled. */
export async function askForValues(asks: TrialPlan['asks']): Promise<Record<string, string> | undefined> {
  const values: Record<string, string> = {};
  for (const { name, purpose } of asks) {
    const value = await vscode.window.showInputBox({
      title: `The capture does not hold ${name}`,
      prompt: asPlainText(`Enter ${purpose}. Only this trial gets it.`),
      password: true,
      ignoreFocusOut: true,
    });
    if (value === undefined) return undefined;
    values[name] = value;
  }
  return values;
}
