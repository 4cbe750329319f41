export const LOSS_KINDS = ['time-of-day', 'updates', 'history', 'text'] as const;

/** What an edit takes from the model on purpose. A proof accepts this loss, and no other. */
export interface Loss {
  /**
   * `time-of-day`: a clock keeps only its date. `updates`: a value keeps what it was when the conversation began.
   * `history`: some requests hold fewer old messages. `text`: the user has removed the changing text.
   */
  kind: (typeof LOSS_KINDS)[number];
  /** For the user, such as "The model no longer knows the time." */
  message: string;
}
