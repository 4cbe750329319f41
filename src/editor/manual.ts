/** The parts of the manual that a page may link to, as paths in `docs`. A cause's own part is named by its id. */
export const TOPICS = {
  reminders: 'reminders.md',
  toolCosts: 'whatif.md#tool-costs',
  estimates: 'whatif.md#how-far-to-trust-the-figures',
};

export type Topic = keyof typeof TOPICS;
