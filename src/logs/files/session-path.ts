// A database holds many sessions, and `opencode.db#ses_123` names one.

const SESSION = /(?<=\.db)#(ses_\w+)$/;

export function sessionPath(database: string, session: string): string {
  return `${database}#${session}`;
}

/** The file on disk that a log's path names. */
export function fileOf(path: string): string {
  return path.replace(SESSION, '');
}

export function sessionOf(path: string): string | undefined {
  return SESSION.exec(path)?.[1];
}
