// The least that a sweep of file checks could do: parse, stat, reschedule, write atomically.
const fs = require('node:fs');

const file = process.argv[2];
const entries = JSON.parse(fs.readFileSync(file, 'utf8'));
const now = Date.now();
for (const entry of entries) {
  if (fs.statSync(entry.config.path, { throwIfNoEntry: false })) entry.status = 'triggered';
  entry.last_checked_at = new Date(now).toISOString();
  entry.next_check_at = new Date(now + entry.cadence_minutes * 60_000).toISOString();
}
const descriptor = fs.openSync(`${file}.tmp`, 'w');
fs.writeFileSync(descriptor, JSON.stringify(entries, null, 2));
fs.fsyncSync(descriptor);
fs.renameSync(`${file}.tmp`, file);
