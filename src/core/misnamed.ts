/** The words that other tools have for our keys. A request that uses one is refused, with its corrected form. */
export const MISNAMED: Record<string, string | undefined> = {
  pattern: 'match',
  regex: 'match',
  contains: 'text',
  json_path: 'jq',
  jsonpath: 'jq',
  stable: 'unchanged_for',
  interval: 'every',
  until: 'expires',
  deadline: 'by',
  message: 'then',
  action: 'then',
};
