// The build compiles the schemas into schema-tests.js, because compiling at run time would triple an idle sweep.

/** Whether a value fits, by schema name: "watcher", "ledger", "kinds/shell", "channels/email", "config/sweep". */
export const schemaTests: Record<string, (value: unknown) => boolean>;
