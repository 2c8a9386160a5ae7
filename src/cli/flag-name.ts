/** The flag that sets a field of the input: `--max-events` for `max_events`, `--date` for `config.date`. */
export const flagOf = (field: string) => `--${field.replace(/^config\./, '').replaceAll('_', '-')}`;

/** The flag by which an error names a field, which for the next action is the manual's word. */
export const shownFlagOf = (field: string) => flagOf(field === 'escalate' ? 'then' : field);
